#include "windows/d3d11/depth_watch.hpp"

#include "windows/d3d12/formats.hpp"

namespace relume::d3d11 {
namespace {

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

ComPtr<Texture> DepthWatch::texture_for_copies(Texture* texture, const hosts::DepthShape& shape) {
  const auto find = [&] { return std::ranges::find(copies_, shape, &Copy::shape); };
  if (const std::scoped_lock lock(mutex_); find() != copies_.end()) return find()->texture;

  D3D11_TEXTURE2D_DESC description = description_of(texture);
  description.Format = typeless(description.Format);
  description.BindFlags = D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE;
  description.MiscFlags = 0;
  const ComPtr<Texture> made = make_texture(device_.Get(), description);
  const std::scoped_lock lock(mutex_);
  return find() != copies_.end() ? find()->texture : copies_.emplace_back(shape, made).texture;
}

bool DepthWatch::may_be_scene(const DepthTrack::Image& image) {
  const std::scoped_lock lock(mutex_);
  const bool fits =
      chosen_shape_ ? image.shape == chosen_shape_ : hosts::could_cover(image.shape.size, picture_);
  return fits && rule_.wants(UINT64_MAX, image.known);
}

// A context runs in order, so a copy is needed only where a clear would destroy the scene's depth.
void DepthWatch::rescue(ID3D11DeviceContext* context, DepthTrack& track, const DepthTrack::Image& image) {
  if (image.known.in_all == 0 || !may_be_scene(image)) return;
  if (context != context_.Get() && device_of(context).Get() != device_.Get()) return;
  const ComPtr<Texture> copy = texture_for_copies(image.texture.Get(), image.shape);
  context->CopyResource(copy.Get(), image.texture.Get());
  track.note_copy(image, copy.Get());
}

void DepthWatch::before_clear(ID3D11DeviceContext* context, DepthTrack& track, ID3D11DepthStencilView* depth,
                              float value) {
  track.end_pass();
  const DepthTrack::Image* image = track.image_of(depth);
  if (image == nullptr) return;
  rescue(context, track, *image);
  track.note_clear(*image, hosts::direction_of(value));
}

// A list that starts with a clear could not know what it would destroy.
void DepthWatch::before_list(ID3D11DeviceContext* context, DepthTrack& track, const DepthTrack& list) {
  track.end_pass();
  for (const DepthTrack::Image& image : list.images()) {
    const auto first = std::ranges::find(list.passes(), image.texture.Get(), &hosts::DepthPass::image);
    if (first != list.passes().end() && first->starts_anew)
      rescue(context, track, track.image_of(image.texture.Get(), image.shape));
  }
  track.append(list);
}

DepthWatch::Found DepthWatch::end_frame(Size picture, const hosts::Settings& settings) {
  frame_.end_pass();
  for (const DepthTrack::Image& image : frame_.images()) frame_.note_copy(image, image.texture.Get());
  hosts::DepthChoice::Outcome chosen = choice_.choose(frame_.passes(), picture, settings.depth_buffer);
  const DepthTrack::Image image =
      chosen.image != nullptr ? frame_.image_of(texture_named(chosen.image), {}) : DepthTrack::Image{};
  found_ = texture_named(chosen.copy);
  frame_.restart(false);

  // Bindings outlast a frame, and the game may have changed them in ways that are not watched.
  ComPtr<ID3D11RenderTargetView> colour;
  ComPtr<ID3D11DepthStencilView> depth;
  context_->OMGetRenderTargets(1, &colour, &depth);
  frame_.bind(depth.Get(), colour.Get() != nullptr);

  std::unique_lock lock(mutex_);
  const bool is_first = std::exchange(picture_, picture).area() == 0;
  if (chosen.image == nullptr) return {.description = is_first ? "" : std::move(chosen.description)};
  rule_ = chosen.rule;
  chosen_shape_ = image.shape;
  std::erase_if(copies_, [&](const Copy& each) { return each.shape != image.shape; });
  lock.unlock();
  if (!found_) return {.description = std::move(chosen.description)};
  if (chosen.copy == chosen.image) {
    found_ = texture_for_copies(image.texture.Get(), image.shape);
    context_->CopyResource(found_.Get(), image.texture.Get());
  }
  return {Converter::Source{found_.Get(), d3d12::depth_view(static_cast<DXGI_FORMAT>(image.shape.format)),
                            chosen.area, settings.depth_upside_down == hosts::Choice::on},
          chosen.direction, std::move(chosen.description)};
}

}  // namespace relume::d3d11
