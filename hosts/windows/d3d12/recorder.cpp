#include "windows/d3d12/recorder.hpp"

#include <algorithm>
#include <span>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

constexpr int table_views = Shaders::input_views + Shaders::output_views;

// Holds resources in other states until the end of a scope. Our buffers rest in the common state.
class States {
 public:
  explicit States(CommandList* list) : list_(list) {}
  States(const States&) = delete;
  States& operator=(const States&) = delete;
  ~States() {
    for (const Change& change : std::span(changes_).first(count_)) {
      transition(list_, change.resource, change.held, change.resting);
    }
  }

  void hold(ID3D12Resource* buffer, State state) { hold(Texture{buffer}, state); }
  // As in FSR, a texture that is declared ready gets no barrier.
  void hold(const Texture& texture, State state) {
    const bool held = std::ranges::count(changes_, texture.resource, &Change::resource) != 0;
    if (!texture || held || (texture.state & state) == state) return;
    transition(list_, texture.resource, texture.state, state);
    changes_.at(count_++) = {texture.resource, texture.state, state};
  }

 private:
  struct Change {
    ID3D12Resource* resource;
    State resting;
    State held;
  };
  CommandList* list_;
  std::array<Change, 6> changes_{};
  std::size_t count_ = 0;
};

// How the shaders reach the colour, as they number it.
enum class Access : std::uint32_t { buffer, view, srgb_view, float_output, unorm_output };

Access access_of(const Scene& scene) {
  if (scene.place == Place::back_buffer) return Access::buffer;
  const ColourFormat::Kind kind = colour_format(scene.colour.format).kind;
  if (scene.place == Place::before_upscaler)
    return kind == ColourFormat::srgb ? Access::srgb_view : Access::view;
  return kind == ColourFormat::floating ? Access::float_output : Access::unorm_output;
}

enum class Toward { buffer, texture };

void copy_colour(CommandList* list, ID3D12Resource* buffer, const SlotLayout& layout, const Texture& colour,
                 Toward toward) {
  const UINT width = layout.size.width;
  const UINT height = layout.size.height;
  const D3D12_TEXTURE_COPY_LOCATION texture{.pResource = colour.resource,
                                            .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
  const D3D12_TEXTURE_COPY_LOCATION rows{
      .pResource = buffer,
      .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
      .PlacedFootprint = {0, {layout.format, width, height, 1, layout.colour_pitch}}};
  const D3D12_BOX in_use{0, 0, 0, width, height, 1};
  const bool reads = toward == Toward::buffer;
  States states(list);
  states.hold(colour, reads ? D3D12_RESOURCE_STATE_COPY_SOURCE : D3D12_RESOURCE_STATE_COPY_DEST);
  states.hold(buffer, reads ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE);
  list->CopyTextureRegion(reads ? &rows : &texture, 0, 0, 0, reads ? &texture : &rows, &in_use);
}

}  // namespace

Recorder::Recorder(ID3D12Device* device, const Shaders& shaders)
    : device_(device),
      shaders_(shaders),
      state_(make_buffer(device, 256, Memory::device)),
      host_words_(make_buffer(device, slot_count * sizeof(FlagWords), Memory::host)),
      words_(new (map(host_words_.Get())) FlagWords[slot_count]{}),
      heap_(make_heap(device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, most_frames * table_views)) {}

// A view of no resource reads as zero.
void Recorder::make_views(const Scene& scene) {
  const std::size_t step = device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
  const std::size_t offset = tables_made_++ % most_frames * table_views * step;
  table_ = {heap_->GetGPUDescriptorHandleForHeapStart().ptr + offset};
  D3D12_CPU_DESCRIPTOR_HANDLE next{heap_->GetCPUDescriptorHandleForHeapStart().ptr + offset};

  const auto add_input = [&](ID3D12Resource* resource, DXGI_FORMAT format) {
    const D3D12_SHADER_RESOURCE_VIEW_DESC view{
        .Format = resource != nullptr ? format : DXGI_FORMAT_R32_FLOAT,
        .ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2D,
        .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
        .Texture2D = {.MipLevels = 1}};
    device_->CreateShaderResourceView(resource, &view, next);
    next.ptr += step;
  };
  const DXGI_FORMAT colour_view = colour_format(scene.colour.format).view;
  add_input(scene.place == Place::before_upscaler ? scene.colour.resource : nullptr, colour_view);
  add_input(scene.motion.resource, float_view(scene.motion.format));
  add_input(scene.depth.resource, depth_view(scene.depth.format));
  add_input(scene.exposure.resource, float_view(scene.exposure.format));

  const auto add_output = [&](Access access, DXGI_FORMAT otherwise) {
    const bool used = access_of(scene) == access;
    const D3D12_UNORDERED_ACCESS_VIEW_DESC view{used ? colour_view : otherwise,
                                                D3D12_UAV_DIMENSION_TEXTURE2D};
    device_->CreateUnorderedAccessView(used ? scene.colour.resource : nullptr, nullptr, &view, next);
    next.ptr += step;
  };
  add_output(Access::float_output, DXGI_FORMAT_R16G16B16A16_FLOAT);
  add_output(Access::unorm_output, DXGI_FORMAT_R8G8B8A8_UNORM);
}

void Recorder::stage(CommandList* list, const Storage& storage, const Scene& scene, std::optional<int> slot) {
  const SlotLayout layout = SlotLayout::of(scene);
  make_views(scene);
  States states(list);
  switch (scene.place) {
    case Place::before_upscaler: states.hold(scene.colour, readable); break;
    case Place::after_upscaler:
      order_writes(list);
      states.hold(scene.colour, writable);
      break;
    case Place::back_buffer: copy_colour(list, storage.original.Get(), layout, scene.colour, Toward::buffer);
  }
  for (const Texture& guide : {scene.motion, scene.depth, scene.exposure}) states.hold(guide, readable);
  states.hold(storage.slots->buffer(), writable);
  states.hold(storage.original.Get(), writable);
  const auto original = storage.original->GetGPUVirtualAddress();
  shaders_.bind(list, Shaders::stage,
                {storage.slots->address(slot.value_or(0)), original, original, original});
  Shaders::bind_views(list, heap_.Get(), table_);
  const struct {
    Size colour_size, motion_size, depth_size;
    std::uint32_t colour_at, motion_at, depth_at, colour_pitch, pixel_words;
    relume_format format;
    Access access;
    std::uint32_t fills_slot;
  } constants{layout.size,
              layout.motion_size,
              layout.depth_size,
              layout.colour / 4,
              layout.motion / 4,
              layout.depth / 4,
              layout.colour_pitch / 4,
              layout.pixel_bytes / 4,
              colour_format(layout.format).format,
              access_of(scene),
              slot.has_value()};
  const Size guides = windows::larger_sides(layout.motion_size, layout.depth_size);
  Shaders::dispatch(list, constants, windows::larger_sides(layout.size, guides));
}

template <class Steps>
void Recorder::with_flags(CommandList* list, const Slots& slots, int slot, Steps steps) const {
  States states(list);
  for (ID3D12Resource* buffer : {slots.buffer(), host_words_.Get(), state_.Get()})
    states.hold(buffer, writable);
  const auto host = host_words_->GetGPUVirtualAddress() + slot * sizeof(FlagWords);
  shaders_.bind(list, Shaders::flags, {slots.address(slot), host, state_->GetGPUVirtualAddress(), host});
  steps();
}

void Recorder::take_step(CommandList* list, Step step, std::uint32_t token, std::uint32_t most_polls) {
  Shaders::dispatch(list, std::array{static_cast<std::uint32_t>(step), token, most_polls});
}

void Recorder::announce(CommandList* list, const Slots& slots, int slot, std::uint32_t token) const {
  with_flags(list, slots, slot, [&] { take_step(list, Step::announce, token); });
}

void Recorder::await(CommandList* list, const Slots& slots, int slot, std::uint32_t token, Wait wait) const {
  with_flags(list, slots, slot, [&] {
    for (int slice = 0; slice < wait.slices; ++slice) {
      // The predicate is read when it is set, so the slice may then write the next one.
      transition(list, state_.Get(), writable, D3D12_RESOURCE_STATE_PREDICATION);
      list->SetPredication(state_.Get(), 0, D3D12_PREDICATION_OP_EQUAL_ZERO);
      transition(list, state_.Get(), D3D12_RESOURCE_STATE_PREDICATION, writable);
      take_step(list, Step::wait, token, wait.polls_per_slice);
      list->SetPredication(nullptr, 0, D3D12_PREDICATION_OP_EQUAL_ZERO);
    }
    order_writes(list);
    take_step(list, Step::judge, token);
  });
}

void Recorder::trust(CommandList* list, const Slots& slots) const {
  with_flags(list, slots, 0, [&] { take_step(list, Step::trust, 0); });
}

void Recorder::apply(CommandList* list, const Storage& storage, const Scene& scene, Residual residual,
                     const hosts::Settings& settings) const {
  const SlotLayout layout = SlotLayout::of(scene);
  {
    States states(list);
    for (ID3D12Resource* buffer :
         {storage.slots->buffer(), storage.original.Get(), state_.Get(), storage.result.Get()}) {
      states.hold(buffer, writable);
    }
    if (scene.place == Place::after_upscaler) {
      order_writes(list);
      states.hold(scene.colour, writable);
    }
    shaders_.bind(list, Shaders::apply,
                  {storage.slots->address(residual.slot), storage.original->GetGPUVirtualAddress(),
                   state_->GetGPUVirtualAddress(), storage.result->GetGPUVirtualAddress()});
    Shaders::bind_views(list, heap_.Get(), table_);
    const struct {
      Size size, residual_size;
      std::uint32_t colour_pitch, pixel_words, residual_at;
      std::int32_t format, encoding, curve;
      float colour_strength;
      std::int32_t untouched_columns;
      Access access;
    } constants{layout.size,
                residual.size,
                layout.colour_pitch / 4,
                layout.pixel_bytes / 4,
                SlotLayout::residual / 4,
                colour_format(layout.format).format,
                scene.frame.encoding,
                settings.look.curve,
                settings.look.colour_strength,
                settings.split_view ? static_cast<int>(settings.split_position * layout.size.width) : 0,
                access_of(scene)};
    Shaders::dispatch(list, constants, layout.size);
  }
  if (scene.place == Place::after_upscaler) return order_writes(list);
  const Texture target = storage.substitute ? Texture{storage.substitute.Get(), readable} : scene.colour;
  copy_colour(list, storage.result.Get(), layout, target, Toward::texture);
}

}  // namespace relume::d3d12
