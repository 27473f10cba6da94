// Finds the scene's depth among what the game's immediate context draws, by the rule that the layer has too.
#pragma once

#include <map>

#include "common/depth_choice.hpp"
#include "common/settings.hpp"
#include "windows/d3d11/converter.hpp"

namespace relume::d3d11 {

// All calls come under the context's lock.
class DepthWatch {
 public:
  struct Found {
    std::optional<Converter::Source> source;  // until the game's next clear
    relume_depth_kind direction = RELUME_DEPTH_DETECT;
    std::string description;
  };

  explicit DepthWatch(const Gpu& gpu) : device_(gpu.device), context_(gpu.context.Get()) {}

  // `work` is what has been drawn since the last of these calls.
  void bind(ID3D11DepthStencilView* depth, bool has_colour, std::uint64_t work);
  void set_viewport(const D3D11_VIEWPORT& viewport, std::uint64_t work);
  void before_clear(ID3D11DepthStencilView* depth, float value, std::uint64_t work);
  Found end_frame(Size picture, const hosts::Settings& settings, std::uint64_t work);

 private:
  struct Image {
    ComPtr<Texture> texture;
    hosts::DepthShape shape;
    hosts::KnownWork known;
  };

  [[nodiscard]] Image* image_of(ID3D11DepthStencilView* depth);
  void end_pass(std::uint64_t work);
  void note_copy(const Image& image, const void* copy);
  Texture* copy_of(Texture* texture, const hosts::DepthShape& shape);

  const ComPtr<ID3D11Device> device_;
  const ComPtr<ID3D11DeviceContext> context_;
  std::map<const void*, Image> images_;  // of this frame
  std::vector<hosts::DepthPass> passes_;
  Image* bound_ = nullptr;
  bool has_colour_ = false;
  Size viewport_;

  Size picture_;
  hosts::DepthChoice choice_;
  hosts::CopyRule rule_;
  std::optional<hosts::DepthShape> chosen_shape_;
  std::vector<std::pair<hosts::DepthShape, ComPtr<Texture>>> copies_;
};

}  // namespace relume::d3d11
