// One view of the Direct3D 12 game, and its textures.
#pragma once

#include <algorithm>

#include "fakes.hpp"
#include "fsr_caller.hpp"

namespace relume::test {

class UpscaledView final : FsrCaller {
 public:
  UpscaledView(Gpu& gpu, char letter) : FsrCaller(letter), gpu_(gpu) {
    make_colours();
    make_guides();
  }

  void record(int frame, bool resets) {
    begin_frame(frame);
    colour_ = &colours_.at(frame % number("textures"));
    gpu_.upload(in_use(*colour_, size_), drawn_);
    if (twin_.resource) {
      gpu_.upload(twin_, paint(twin_, [&](int x, int y) {
                    frame::Texel drawn{};
                    std::memcpy(&drawn, &drawn_.at(4 * (y * size_.width + x)), 4);
                    const frame::Rgb value = frame::decode_colour(frame::Format::r9g9b9e5, drawn).rgb;
                    return frame::encode_colour(frame::Format::rgba32f, value, {});
                  }));
    }
    if (number("recede") != 0) clear_depth(scene_depth / (1 + frame % 2));
    record_upscale(resets);
    const Texture output = in_use(output_, twice(size_));
    picture_ = {output.size, {}, tiled()};
    gpu_.download(output, picture_.shown);
    gpu_.download(in_use(*colour_, size_), afterwards_);
  }

  // Once the list has run.
  [[nodiscard]] const Picture& picture() const {
    if (afterwards_ != drawn_) fail(Fault::device, "the game's colour was changed");
    return picture_;
  }

  // As an engine with a back end of its own does, or one that runs on Vulkan.
  void call_with_foreign_textures() {
    static std::array<void*, 64> zeros{};
    void* object = option("foreign") == "zeros" ? static_cast<void*>(zeros.data()) : forbidden_object();
    const fsr::Call::Texture texture{object, largest_, value_of("readable")};
    dispatch({object,
              texture,
              texture,
              texture,
              {},
              {object, largest_, value_of("writable")},
              {{}, {}, largest_}});
  }

 private:
  static constexpr State readable = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
  static constexpr State writable = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;

  static Texture in_use(const Texture& texture, Size size) {
    return {texture.resource, size, texture.pixel_bytes, texture.state};
  }
  static State state_of(const std::string& name) { return static_cast<State>(fsr::states.at(name).direct3d); }
  [[nodiscard]] std::uint32_t value_of(const std::string& state) const {
    return fsr::states.at(state).values[interface_.generation];
  }

  void make_colours() {
    const bool disguised = number("colour") == SharedExponent::format;
    const int format = disguised ? int{SharedExponent::disguise} : number("colour");
    for (Texture& colour : colours_) {
      colour = gpu_.make_texture(format, largest_, pixel_bytes(), state_of(option("state")));
    }
    const bool can_be_written = std::set{1, 2, 9, 10, 11, 23, 24, 26, 27, 28}.contains(format);
    output_ = gpu_.make_texture(
        format, twice(largest_), pixel_bytes(), state_of(option("output_state")),
        can_be_written ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS : D3D12_RESOURCE_FLAG_NONE);
    if (!disguised) return;
    twin_ = gpu_.make_texture(DXGI_FORMAT_R32G32B32A32_FLOAT, largest_, 16, readable);
    SharedExponent::twin = twin_.resource.Get();
    SharedExponent::supply(gpu_, output_.resource.Get());
  }

  void make_guides() {
    const State state = state_of(option("state"));
    exposure_ = gpu_.make_texture(DXGI_FORMAT_R32_FLOAT, {1, 1}, 4, state);
    gpu_.upload(exposure_,
                paint(exposure_, [](int, int) { return frame::Texel{bits_as<unsigned>(real("exposure"))}; }));

    motion_ = gpu_.make_texture(number("motion"), with_margin(motion_size(largest_)), motion_bytes(), state);
    gpu_.upload(motion_, motions());

    depth_ = gpu_.make_texture(number("depth"), with_margin(largest_), 0, state,
                               D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL);
    const D3D12_DESCRIPTOR_HEAP_DESC description{D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1};
    must(gpu_.device->CreateDescriptorHeap(&description, IID_PPV_ARGS(&depth_view_)));
    const std::map<int, int> views{{19, 20}, {39, 40}, {40, 40}, {44, 45}, {53, 55}};
    const D3D12_DEPTH_STENCIL_VIEW_DESC view{static_cast<DXGI_FORMAT>(views.at(number("depth"))),
                                             D3D12_DSV_DIMENSION_TEXTURE2D};
    gpu_.device->CreateDepthStencilView(depth_.resource.Get(), &view,
                                        depth_view_->GetCPUDescriptorHandleForHeapStart());
    clear_depth(scene_depth);
    gpu_.finish();
  }

  void clear_depth(float depth) {
    const auto handle = depth_view_->GetCPUDescriptorHandleForHeapStart();
    const D3D12_RECT used{0, 0, largest_.width, largest_.height};
    gpu_.in_state(depth_, D3D12_RESOURCE_STATE_DEPTH_WRITE, [&] {
      gpu_.list->ClearDepthStencilView(handle, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
      gpu_.list->ClearDepthStencilView(handle, D3D12_CLEAR_FLAG_DEPTH, depth, 0, 1, &used);
    });
  }

  void record_upscale(bool resets) {
    const auto given = [&](const Texture& texture, const char* state = "state") {
      return fsr::Call::Texture{texture.resource.Get(), texture.size, value_of(option(state))};
    };
    const std::array inputs{colour_, &depth_, &motion_, &exposure_};
    const State declared = state_of(option("state"));
    const bool is_readable = (declared & readable) != 0;
    if (const std::scoped_lock lock(Barriers::mutex); is_readable) {
      for (const Texture* input : inputs) Barriers::trusted.insert(input->resource.Get());
    }
    call_fsr({gpu_.outer_list, given(*colour_), given(depth_), given(motion_), given(exposure_),
              given(output_, "output_state")},
             resets);
    if (interface_.generation == fsr::stand_alone_fsr2) {
      for (const Texture* input : inputs) {
        if (!is_readable) gpu_.transition(input->resource.Get(), readable, declared);
      }
      gpu_.transition(output_.resource.Get(), writable, output_.state);
    }
    const std::scoped_lock lock(Barriers::mutex);
    Barriers::trusted.clear();
  }

  // FSR makes its inputs readable unless they are declared so. FSR 2 on its own leaves them so, and its
  // output writable; the others restore the declared states.
  void upscale(const fsr::Call::Texture& given) override {
    if (option("foreign") != "no") return;
    const auto is_named = [&](const auto& state) { return value_of(state.first) == given.state; };
    Texture colour{static_cast<ID3D12Resource*>(given.resource), given.size, 0,
                   state_of(std::ranges::find_if(fsr::states, is_named)->first)};
    const D3D12_RESOURCE_DESC found = colour.resource->GetDesc();
    if (Size{static_cast<int>(found.Width), static_cast<int>(found.Height)} != given.size ||
        found.Format != colour_->resource->GetDesc().Format) {
      Barriers::fault = "FSR's colour is not as described";
    }

    const D3D12_TEXTURE_COPY_LOCATION from{colour.resource.Get()};
    const D3D12_TEXTURE_COPY_LOCATION to{output_.resource.Get()};
    const D3D12_BOX box{0, 0, 0, static_cast<UINT>(size_.width), static_cast<UINT>(size_.height), 1};
    gpu_.in_state(colour, D3D12_RESOURCE_STATE_COPY_SOURCE, [&] {
      gpu_.in_state(output_, D3D12_RESOURCE_STATE_COPY_DEST, [&] {
        for (int tile = 0; tile < 4; ++tile) {
          gpu_.list->CopyTextureRegion(&to, tile % 2 * size_.width, tile / 2 * size_.height, 0, &from, &box);
        }
      });
    });
    if (interface_.generation != fsr::stand_alone_fsr2) return;
    for (const Texture* input : {&colour, &depth_, &motion_, &exposure_}) {
      if ((input->state & readable) == 0) gpu_.transition(input->resource.Get(), input->state, readable);
    }
    gpu_.transition(output_.resource.Get(), output_.state, writable);
  }

  Gpu& gpu_;
  std::array<Texture, 2> colours_;
  Texture twin_, motion_, depth_, exposure_, output_;
  ComPtr<ID3D12DescriptorHeap> depth_view_;

  Texture* colour_ = nullptr;
  Pixels afterwards_;
  Picture picture_;
};

}  // namespace relume::test
