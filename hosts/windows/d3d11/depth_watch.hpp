// Finds the scene's depth among what a device's contexts draw, by the rule that the layer has too.
#pragma once

#include <mutex>

#include "common/settings.hpp"
#include "windows/d3d11/converter.hpp"
#include "windows/d3d11/depth_track.hpp"

namespace relume::d3d11 {

// Each call comes on the thread that is using its context; for the immediate one, under its lock.
class DepthWatch {
 public:
  struct Found {
    std::optional<Converter::Source> source;  // until the game's next clear
    relume_depth_kind direction = RELUME_DEPTH_DETECT;
    std::string description;
  };

  explicit DepthWatch(const Gpu& gpu) : device_(gpu.device), context_(gpu.context.Get()) {}

  // The immediate context's.
  [[nodiscard]] DepthTrack& frame() { return frame_; }

  // `track` is the context's.
  void before_clear(ID3D11DeviceContext* context, DepthTrack& track, ID3D11DepthStencilView* depth,
                    float value);
  void before_list(ID3D11DeviceContext* context, DepthTrack& track, const DepthTrack& list);
  Found end_frame(Size picture, const hosts::Settings& settings);

 private:
  struct Copy {
    hosts::DepthShape shape;
    ComPtr<Texture> texture;
  };

  [[nodiscard]] bool may_be_scene(const DepthTrack::Image& image);
  void rescue(ID3D11DeviceContext* context, DepthTrack& track, const DepthTrack::Image& image);
  ComPtr<Texture> texture_for_copies(Texture* texture, const hosts::DepthShape& shape);

  const ComPtr<ID3D11Device> device_;
  const ComPtr<ID3D11DeviceContext> context_;
  DepthTrack frame_;
  hosts::DepthChoice choice_;
  ComPtr<Texture> found_;  // a list that was recorded long ago may have copied into one that is not below

  // For the rest, which deferred contexts use too. They must not call the device under it: that can take the
  // immediate context's lock, whose holder may be waiting here.
  std::mutex mutex_;
  Size picture_;
  hosts::CopyRule rule_;
  std::optional<hosts::DepthShape> chosen_shape_;
  std::vector<Copy> copies_;
};

}  // namespace relume::d3d11
