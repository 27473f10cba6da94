#include "windows/d3d11/depth_watch.hpp"

#include <cmath>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d11 {
namespace {

constexpr std::size_t most_passes = 4096;  // for a game that draws on and presents nothing

// In which a shader may read it.
DXGI_FORMAT typeless(DXGI_FORMAT format) {
  switch (d3d12::depth_view(format)) {
    case DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS: return DXGI_FORMAT_R32G8X24_TYPELESS;
    case DXGI_FORMAT_R24_UNORM_X8_TYPELESS: return DXGI_FORMAT_R24G8_TYPELESS;
    case DXGI_FORMAT_R16_UNORM: return DXGI_FORMAT_R16_TYPELESS;
    default: return DXGI_FORMAT_R32_TYPELESS;
  }
}

}  // namespace

DepthWatch::Image* DepthWatch::image_of(ID3D11DepthStencilView* depth) {
  if (depth == nullptr) return nullptr;
  ComPtr<ID3D11Resource> resource;
  ComPtr<Texture> texture;
  depth->GetResource(&resource);
  if (FAILED(resource.As(&texture))) return nullptr;
  const D3D11_TEXTURE2D_DESC description = description_of(texture.Get());
  if (description.ArraySize != 1 || description.MipLevels != 1) return nullptr;
  const hosts::DepthShape shape{size_of(texture.Get()), static_cast<int>(description.Format),
                                static_cast<int>(description.SampleDesc.Count)};
  return &images_.try_emplace(texture.Get(), texture, shape).first->second;
}

void DepthWatch::end_pass(std::uint64_t work) {
  if (bound_ == nullptr || work == 0) return;
  if (passes_.size() > most_passes) passes_.clear();
  const Size size = bound_->shape.size;
  const bool fits = viewport_.width <= size.width && viewport_.height <= size.height;
  bound_->known.in_all += work;
  passes_.push_back({.image = bound_->texture.Get(),
                     .shape = bound_->shape,
                     .has_colour = has_colour_,
                     .work = work,
                     .viewport = fits ? viewport_ : Size{}});
}

void DepthWatch::bind(ID3D11DepthStencilView* depth, bool has_colour, std::uint64_t work) {
  end_pass(work);
  bound_ = image_of(depth);
  has_colour_ = has_colour;
}

void DepthWatch::set_viewport(const D3D11_VIEWPORT& viewport, std::uint64_t work) {
  end_pass(work);
  const bool is_in_corner = std::abs(viewport.TopLeftX) < 1 && std::abs(viewport.TopLeftY) < 1;
  viewport_ = is_in_corner ? Size{static_cast<int>(std::lround(viewport.Width)),
                                  static_cast<int>(std::lround(viewport.Height))}
                           : Size{};
}

void DepthWatch::note_copy(const Image& image, const void* copy) {
  passes_.push_back({.image = image.texture.Get(), .shape = image.shape, .copy = copy});
}

Texture* DepthWatch::copy_of(Texture* texture, const hosts::DepthShape& shape) {
  auto copy = std::ranges::find(copies_, shape, [](const auto& each) { return each.first; });
  if (copy == copies_.end()) {
    D3D11_TEXTURE2D_DESC description = description_of(texture);
    description.Format = typeless(description.Format);
    description.BindFlags = D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE;
    description.MiscFlags = 0;
    copy = copies_.emplace(copy, shape, make_texture(device_.Get(), description));
  }
  context_->CopyResource(copy->second.Get(), texture);
  return copy->second.Get();
}

// The context runs in order, so a copy is needed only where a clear would destroy the scene's depth.
void DepthWatch::before_clear(ID3D11DepthStencilView* depth, float value, std::uint64_t work) {
  end_pass(work);
  Image* image = image_of(depth);
  if (image == nullptr) return;
  const bool may_be_scene =
      chosen_shape_ ? image->shape == chosen_shape_ : hosts::could_cover(image->shape.size, picture_);
  if (may_be_scene && image->known.in_all > 0 && rule_.wants(UINT64_MAX, image->known))
    note_copy(*image, copy_of(image->texture.Get(), image->shape));
  image->known.clear();
  passes_.push_back({image->texture.Get(), image->shape, true, hosts::direction_of(value)});
}

DepthWatch::Found DepthWatch::end_frame(Size picture, const hosts::Settings& settings, std::uint64_t work) {
  end_pass(work);
  const bool is_first = std::exchange(picture_, picture).area() == 0;
  for (const auto& [handle, image] : images_) note_copy(image, handle);
  hosts::DepthChoice::Outcome chosen =
      choice_.choose(std::exchange(passes_, {}), picture, settings.depth_buffer);
  const std::map<const void*, Image> images = std::exchange(images_, {});

  // Bindings outlast a frame, and the game may have changed them in ways that are not watched.
  ComPtr<ID3D11RenderTargetView> colour;
  ComPtr<ID3D11DepthStencilView> depth;
  context_->OMGetRenderTargets(1, &colour, &depth);
  bind(depth.Get(), colour.Get() != nullptr, 0);
  if (chosen.image == nullptr) return {.description = is_first ? "" : std::move(chosen.description)};

  const Image& image = images.at(chosen.image);
  rule_ = chosen.rule;
  chosen_shape_ = image.shape;
  std::erase_if(copies_, [&](const auto& each) { return each.first != image.shape; });
  if (chosen.copy == nullptr) return {.description = std::move(chosen.description)};
  Texture* copy =
      chosen.copy == chosen.image ? copy_of(image.texture.Get(), image.shape) : copies_.front().second.Get();
  return {Converter::Source{copy, d3d12::depth_view(static_cast<DXGI_FORMAT>(image.shape.format)),
                            chosen.area, settings.depth_upside_down == hosts::Choice::on},
          chosen.direction, std::move(chosen.description)};
}

}  // namespace relume::d3d11
