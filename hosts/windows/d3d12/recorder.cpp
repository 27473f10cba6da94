#include "windows/d3d12/recorder.hpp"

#include <algorithm>
#include <vector>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

constexpr State writable = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;

// Holds resources in other states until the end of a scope. Ours rest in the common state.
class States {
 public:
  explicit States(CommandList* list) : list_(list) {}
  States(const States&) = delete;
  States& operator=(const States&) = delete;
  ~States() {
    for (const Change& change : std::span(changes_).first(count_))
      transition(list_, change.resource, change.held, change.resting);
  }

  void hold(const ComPtr<ID3D12Resource>& buffer, State state) { hold(Texture{buffer.Get()}, state); }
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
  std::array<Change, 5> changes_{};
  std::size_t count_ = 0;
};

enum class Toward { buffer, texture };

void copy_colour(CommandList* list, const ComPtr<ID3D12Resource>& buffer, const SlotLayout& layout,
                 const Texture& colour, Toward toward) {
  const UINT width = layout.size.width;
  const UINT height = layout.size.height;
  const D3D12_TEXTURE_COPY_LOCATION texture{.pResource = colour.resource,
                                            .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
  const D3D12_TEXTURE_COPY_LOCATION rows{
      .pResource = buffer.Get(),
      .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
      .PlacedFootprint = {0, {colour.format, width, height, 1, layout.colour_pitch}}};
  const D3D12_BOX in_use{0, 0, 0, width, height, 1};
  const bool reads = toward == Toward::buffer;
  States states(list);
  states.hold(colour, reads ? D3D12_RESOURCE_STATE_COPY_SOURCE : D3D12_RESOURCE_STATE_COPY_DEST);
  states.hold(buffer, reads ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE);
  list->CopyTextureRegion(reads ? &rows : &texture, 0, 0, 0, reads ? &texture : &rows, &in_use);
}

}  // namespace

Recorder::Recorder(ID3D12Device* device)
    : shaders_(device),
      state_(make_buffer(device, 256, Memory::device)),
      host_words_(make_buffer(device, slot_count * sizeof(FlagWords), Memory::host)),
      words_(new (map(host_words_.Get())) FlagWords[slot_count]{}) {}

void Recorder::keep_colour(CommandList* list, const Storage& storage, const SlotLayout& layout,
                           const Texture& colour) {
  copy_colour(list, storage.original, layout, colour, Toward::buffer);
}

void Recorder::restore_colour(CommandList* list, const Storage& storage, const SlotLayout& layout,
                              const Texture& colour) {
  copy_colour(list, storage.original, layout, colour, Toward::texture);
}

void Recorder::stage(CommandList* list, const Storage& storage, const SlotLayout& layout, const Scene& scene,
                     int slot) {
  States states(list);
  for (const Texture& guide : {scene.motion, scene.depth, scene.exposure}) {
    states.hold(guide, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
  }
  states.hold(storage.slots, writable);
  states.hold(storage.original, writable);
  const auto original = storage.original->GetGPUVirtualAddress();
  shaders_.bind(list, Shaders::stage, {storage.slot_address(slot), original, original, original});
  shaders_.bind_textures(list,
                         std::array{std::pair{scene.motion.resource, float_view(scene.motion.format)},
                                    std::pair{scene.depth.resource, depth_view(scene.depth.format)},
                                    std::pair{scene.exposure.resource, float_view(scene.exposure.format)}});
  const struct {
    Size colour_size, motion_size, depth_size;
    std::uint32_t colour_at, motion_at, depth_at, colour_pitch, pixel_words;
  } constants{layout.size,       layout.motion_size, layout.depth_size,       layout.colour / 4,
              layout.motion / 4, layout.depth / 4,   layout.colour_pitch / 4, layout.pixel_bytes / 4};
  Shaders::dispatch(list, constants,
                    {std::max({layout.size.width, layout.motion_size.width, layout.depth_size.width}),
                     std::max({layout.size.height, layout.motion_size.height, layout.depth_size.height})});
}

template <class Steps>
void Recorder::with_flags(CommandList* list, const Storage& storage, int slot, Steps steps) const {
  States states(list);
  for (ID3D12Resource* buffer : {storage.slots.Get(), host_words_.Get(), state_.Get()}) {
    states.hold(Texture{buffer}, writable);
  }
  const auto host = host_words_->GetGPUVirtualAddress() + slot * sizeof(FlagWords);
  shaders_.bind(list, Shaders::flags,
                {storage.slot_address(slot), host, state_->GetGPUVirtualAddress(), host});
  steps();
}

void Recorder::take_step(CommandList* list, Step step, std::uint32_t token, std::uint32_t most_polls) {
  Shaders::dispatch(list, std::array{static_cast<std::uint32_t>(step), token, most_polls});
}

void Recorder::announce(CommandList* list, const Storage& storage, Turn turn) const {
  with_flags(list, storage, turn.slot, [&] { take_step(list, Step::announce, turn.token); });
}

void Recorder::await(CommandList* list, const Storage& storage, Turn turn, Wait wait) const {
  with_flags(list, storage, turn.slot, [&] {
    for (int slice = 0; slice < wait.slices; ++slice) {
      // The predicate is read when it is set, so the slice may then write the next one.
      transition(list, state_.Get(), writable, D3D12_RESOURCE_STATE_PREDICATION);
      list->SetPredication(state_.Get(), 0, D3D12_PREDICATION_OP_EQUAL_ZERO);
      transition(list, state_.Get(), D3D12_RESOURCE_STATE_PREDICATION, writable);
      take_step(list, Step::wait, turn.token, wait.polls_per_slice);
      list->SetPredication(nullptr, 0, D3D12_PREDICATION_OP_EQUAL_ZERO);
    }
    order_writes(list);
    take_step(list, Step::judge, turn.token);
  });
}

void Recorder::trust(CommandList* list, const Storage& storage) const {
  with_flags(list, storage, 0, [&] { take_step(list, Step::trust, 0); });
}

void Recorder::apply(CommandList* list, const Storage& storage, const SlotLayout& layout, const Scene& scene,
                     int slot) const {
  {
    States states(list);
    for (ID3D12Resource* buffer :
         {storage.slots.Get(), storage.original.Get(), state_.Get(), storage.result.Get()}) {
      states.hold(Texture{buffer}, writable);
    }
    shaders_.bind(list, Shaders::apply,
                  {storage.slot_address(slot), storage.original->GetGPUVirtualAddress(),
                   state_->GetGPUVirtualAddress(), storage.result->GetGPUVirtualAddress()});
    const struct {
      Size size;
      std::uint32_t colour_pitch, pixel_words, residual_at;
      std::int32_t format, encoding, curve;
      float colour_strength;
      std::int32_t untouched_columns;
    } constants{layout.size,
                layout.colour_pitch / 4,
                layout.pixel_bytes / 4,
                SlotLayout::residual / 4,
                layout.format,
                scene.frame.encoding,
                scene.look.curve,
                scene.look.colour_strength,
                scene.untouched_columns};
    Shaders::dispatch(list, constants, layout.size);
  }
  copy_colour(list, storage.result, layout, scene.colour, Toward::texture);
}

}  // namespace relume::d3d12
