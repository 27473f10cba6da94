#include "windows/d3d11/depth_track.hpp"

#include <cmath>

namespace relume::d3d11 {
namespace {

constexpr std::size_t most_passes = 4096;  // for a game that draws on and presents nothing

}  // namespace

DepthTrack::Image& DepthTrack::image_of(Texture* texture, const hosts::DepthShape& shape) {
  const auto known =
      std::ranges::find(images_, texture, [](const Image& each) { return each.texture.Get(); });
  return known != images_.end() ? *known : images_.emplace_back(texture, shape);
}

DepthTrack::Image* DepthTrack::image_of(ID3D11DepthStencilView* depth) {
  if (depth == nullptr) return nullptr;
  ComPtr<ID3D11Resource> resource;
  ComPtr<Texture> texture;
  depth->GetResource(&resource);
  if (FAILED(resource.As(&texture))) return nullptr;
  const D3D11_TEXTURE2D_DESC description = description_of(texture.Get());
  if (description.ArraySize != 1 || description.MipLevels != 1) return nullptr;
  return &image_of(texture.Get(), {size_of(texture.Get()), static_cast<int>(description.Format),
                                   static_cast<int>(description.SampleDesc.Count)});
}

void DepthTrack::add(const hosts::DepthPass& pass) {
  if (passes_.size() > most_passes) passes_.clear();
  passes_.push_back(pass);
  Image& image = image_of(texture_named(pass.image), pass.shape);
  if (pass.starts_anew) image.known.clear();
  image.known.in_all += pass.work;
  Texture* copy = texture_named(pass.copy);
  if (copy != nullptr && std::ranges::none_of(copies_, [&](const auto& each) { return each.Get() == copy; }))
    copies_.emplace_back(copy);
}

void DepthTrack::end_pass() {
  const std::uint64_t work = std::exchange(work_, 0);
  if (!bound_.texture || work == 0) return;
  const Size size = bound_.shape.size;
  const bool fits = viewport_.width <= size.width && viewport_.height <= size.height;
  add({.image = bound_.texture.Get(),
       .shape = bound_.shape,
       .has_colour = has_colour_,
       .work = work,
       .viewport = fits ? viewport_ : Size{}});
}

void DepthTrack::bind(ID3D11DepthStencilView* depth, bool has_colour) {
  end_pass();
  const Image* image = image_of(depth);
  bound_ = image != nullptr ? *image : Image{};
  has_colour_ = has_colour;
}

void DepthTrack::set_viewport(const D3D11_VIEWPORT& viewport) {
  end_pass();
  const bool is_in_corner = std::abs(viewport.TopLeftX) < 1 && std::abs(viewport.TopLeftY) < 1;
  viewport_ = is_in_corner ? Size{static_cast<int>(std::lround(viewport.Width)),
                                  static_cast<int>(std::lround(viewport.Height))}
                           : Size{};
}

void DepthTrack::note_clear(const Image& image, relume_depth_kind direction) {
  add({image.texture.Get(), image.shape, true, direction});
}

void DepthTrack::note_copy(const Image& image, Texture* copy) {
  add({.image = image.texture.Get(), .shape = image.shape, .copy = copy});
}

void DepthTrack::append(const DepthTrack& list) {
  for (const hosts::DepthPass& pass : list.passes_) add(pass);
}

void DepthTrack::restart(bool keeps_bindings) {
  images_.clear();
  passes_.clear();
  copies_.clear();
  work_ = 0;
  if (!keeps_bindings) bound_ = {};
}

}  // namespace relume::d3d11
