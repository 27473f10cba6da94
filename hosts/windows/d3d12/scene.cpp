#include "windows/d3d12/scene.hpp"

#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

using windows::UpscaleCall;

State state_of(windows::DeclaredState state) {
  using enum windows::DeclaredState;
  switch (state) {
    case writable: return D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    case compute_read: return D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    case pixel_read: return D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
    case shader_read: return state_of(compute_read) | state_of(pixel_read);
    case copy_source: return D3D12_RESOURCE_STATE_COPY_SOURCE;
    case copy_destination: return D3D12_RESOURCE_STATE_COPY_DEST;
    case generic_read: return D3D12_RESOURCE_STATE_GENERIC_READ;
    case indirect_argument: return D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT;
    case render_target: return D3D12_RESOURCE_STATE_RENDER_TARGET;
    case depth_write: return D3D12_RESOURCE_STATE_DEPTH_WRITE;
    case common: break;
  }
  return D3D12_RESOURCE_STATE_COMMON;
}

// Nothing unless it is a plain 2D texture.
Texture texture_of(const UpscaleCall::Texture& given) {
  auto* resource = static_cast<ID3D12Resource*>(given.handle);
  if (resource == nullptr) return {};
  const D3D12_RESOURCE_DESC description = resource->GetDesc();
  if (description.Dimension != D3D12_RESOURCE_DIMENSION_TEXTURE2D || description.SampleDesc.Count != 1)
    return {};
  return {resource, state_of(given.state), windows::smaller_sides(given.size, size_of(resource)),
          given.largest, description.Format};
}

relume_encoding encoding_of(const UpscaleCall& call, DXGI_FORMAT input) {
  const ColourFormat::Kind kind = colour_format(input).kind;
  if (kind == ColourFormat::srgb && call.encoding != RELUME_ENCODING_PQ) return RELUME_ENCODING_DISPLAY;
  return call.encoding.value_or(kind == ColourFormat::floating ? RELUME_ENCODING_LINEAR
                                                               : RELUME_ENCODING_DISPLAY);
}

}  // namespace

relume_frame frame_of(const UpscaleCall& call, DXGI_FORMAT input, Place place,
                      const hosts::Settings& settings) {
  relume_frame frame = call.frame;
  if (!settings.use_pre_exposure) frame.pre_exposure = 1;
  if (place == Place::after_upscaler) frame.flags &= ~RELUME_FRAME_JITTERED_COLOUR;
  frame.encoding = encoding_of(call, input);
  return frame;
}

Scene scene_of(const UpscaleCall& call, Place place, const hosts::Settings& settings, hosts::Log& log) {
  const bool after = place == Place::after_upscaler;
  // A guide that cannot be read costs the history, not the frame.
  const auto guide = [&](const UpscaleCall::Texture& given, DXGI_FORMAT (*view)(DXGI_FORMAT),
                         const char* role) {
    Texture texture = texture_of(given);
    if (texture && view(texture.format) == DXGI_FORMAT_UNKNOWN) {
      log.once("unsupported {} format {}; going on without it", role, static_cast<int>(texture.format));
      return Texture{};
    }
    if (after && !call.restores_states && (texture.state & readable) == 0) texture.state = readable;
    return texture;
  };
  Scene scene{.place = place,
              .colour = texture_of(after ? call.output : call.colour),
              .frame = frame_of(call, texture_of(call.colour).format, place, settings)};
  if (!scene.colour) fail(Fault::unsupported, "the game's colour is not a plain 2D texture");
  if (after || settings.history_before_upscaler) scene.motion = guide(call.motion, float_view, "motion");
  if (settings.use_depth) scene.depth = guide(call.depth, depth_view, "depth");
  if (settings.use_game_exposure && settings.exposure == 0) {
    scene.exposure = guide(call.exposure, float_view, "exposure");
  }
  if (!after) return scene;

  if ((scene.colour.resource->GetDesc().Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) == 0) {
    fail(Fault::unsupported, "the upscaler's output has no UAV flag; try Placement=before");
  }
  if (!call.restores_states) scene.colour.state = writable;
  return scene;
}

Scene scene_of(const Screen& screen) {
  const ComPtr<ID3D12Resource> buffer = screen.back_buffer();  // which the chain keeps
  const Size size = size_of(buffer.Get());
  Scene scene{.colour = {buffer.Get(), D3D12_RESOURCE_STATE_PRESENT, size, size, buffer->GetDesc().Format}};
  scene.frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
  scene.frame.encoding = screen.encoding();
  return scene;
}

}  // namespace relume::d3d12
