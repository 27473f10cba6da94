// The Direct3D 11 game's view, where it has FSR: the moving scene's colours, and the cards' depth.
#pragma once

#include "fsr_caller.hpp"
#include "older_fakes.hpp"
#include "support/cards_d3d11.hpp"

namespace relume::test {

class OlderView final : FsrCaller {
 public:
  explicit OlderView(ID3D11Device* device) : FsrCaller('a'), device_(device), cards_(device) {
    constexpr UINT read = D3D11_BIND_SHADER_RESOURCE;
    device->GetImmediateContext(&context_);
    for (Image& colour : colours_) colour = make_image(device, number("colour"), largest_, read);
    output_ = make_image(device, number("colour"), twice(largest_), read);

    const Size moving = with_margin(motion_size(largest_));
    motion_ = make_image(device, number("motion"), moving, read);
    fill(motion_, moving, motions());
    exposure_ = make_image(device, DXGI_FORMAT_R32_FLOAT, {1, 1}, read);
    const float exposure = real("exposure");
    context_->UpdateSubresource(exposure_.Get(), 0, nullptr, &exposure, sizeof exposure, 0);

    const Size wide = with_margin(largest_);
    depth_ = make_image(device, DXGI_FORMAT_R24G8_TYPELESS, wide, read | D3D11_BIND_DEPTH_STENCIL);
    const D3D11_DEPTH_STENCIL_VIEW_DESC view{DXGI_FORMAT_D24_UNORM_S8_UINT, D3D11_DSV_DIMENSION_TEXTURE2D};
    must(device->CreateDepthStencilView(depth_.Get(), &view, &depth_view_));
    const Image target = make_image(device, DXGI_FORMAT_R8G8B8A8_UNORM, wide, D3D11_BIND_RENDER_TARGET);
    must(device->CreateRenderTargetView(target.Get(), nullptr, &target_view_));
  }

  // With states that mean nothing.
  void record(int frame, bool resets) {
    begin_frame(frame);
    cards_.draw(target_view_.Get(), depth_view_.Get(), size_.width, size_.height, false);
    const Image& colour = colours_.at(frame % number("textures"));
    fill(colour, size_, drawn_);
    ComPtr<ID3D11DeviceContext> context = context_;
    if (option("deferred") != "no") must(device_->CreateDeferredContext(0, &context));
    const auto given = [](const Image& image) {
      return fsr::Call::Texture{image.Get(), size_of(image), 0x7777};
    };
    call_fsr({context.Get(), given(colour), given(depth_), given(motion_), given(exposure_), given(output_)},
             resets);
    if (read_texture(colour.Get(), pixel_bytes(), size_) != drawn_)
      fail(Fault::device, "the game's colour was changed");
  }

  [[nodiscard]] Picture picture() const {
    expect_bound(context_.Get(), target_view_.Get(), depth_view_.Get());
    return {twice(size_), read_texture(output_.Get(), pixel_bytes(), twice(size_)), tiled()};
  }

 private:
  static Size size_of(const Image& image) {
    D3D11_TEXTURE2D_DESC shape;
    image->GetDesc(&shape);
    return {static_cast<int>(shape.Width), static_cast<int>(shape.Height)};
  }

  static D3D11_BOX box_of(Size size) {
    return {0, 0, 0, static_cast<UINT>(size.width), static_cast<UINT>(size.height), 1};
  }

  void fill(const Image& image, Size size, const Pixels& pixels) const {
    const D3D11_BOX box = box_of(size);
    context_->UpdateSubresource(image.Get(), 0, &box, pixels.data(), pixels.size() / size.height, 0);
  }

  void upscale(const fsr::Call::Texture& colour) override {
    const D3D11_BOX box = box_of(size_);
    for (int tile = 0; tile < 4; ++tile) {
      context_->CopySubresourceRegion(output_.Get(), 0, tile % 2 * size_.width, tile / 2 * size_.height, 0,
                                      static_cast<ID3D11Texture2D*>(colour.resource), 0, &box);
    }
  }

  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_;
  CardRenderer cards_;
  std::array<Image, 2> colours_;
  Image depth_, motion_, exposure_, output_;
  ComPtr<ID3D11RenderTargetView> target_view_;
  ComPtr<ID3D11DepthStencilView> depth_view_;
};

}  // namespace relume::test
