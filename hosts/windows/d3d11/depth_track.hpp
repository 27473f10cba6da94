// What one context has drawn into depth textures: in a frame, or for a command list.
#pragma once

#include "common/depth_choice.hpp"
#include "windows/d3d11/direct3d.hpp"

namespace relume::d3d11 {

// As a DepthPass names it.
inline Texture* texture_named(const void* name) { return static_cast<Texture*>(const_cast<void*>(name)); }

// One thread at a time, as its context.
class DepthTrack {
 public:
  struct Image {
    ComPtr<Texture> texture;
    hosts::DepthShape shape;
    hosts::KnownWork known;
  };

  void add_work(std::uint64_t work) { work_ += work; }
  void bind(ID3D11DepthStencilView* depth, bool has_colour);
  void set_viewport(const D3D11_VIEWPORT& viewport);
  // What has been drawn since the last call becomes a pass.
  void end_pass();

  // Null unless it is a plain 2D texture. The result lasts until another image is added.
  [[nodiscard]] Image* image_of(ID3D11DepthStencilView* depth);
  [[nodiscard]] Image& image_of(Texture* texture, const hosts::DepthShape& shape);
  void note_clear(const Image& image, relume_depth_kind direction);
  void note_copy(const Image& image, Texture* copy);

  // The context runs that list.
  void append(const DepthTrack& list);
  // Forgets what was drawn, and keeps the memory for it.
  void restart(bool keeps_bindings);

  [[nodiscard]] std::span<const Image> images() const { return images_; }
  [[nodiscard]] std::span<const hosts::DepthPass> passes() const { return passes_; }

 private:
  void add(const hosts::DepthPass& pass);

  std::vector<Image> images_;
  std::vector<hosts::DepthPass> passes_;
  std::vector<ComPtr<Texture>> copies_;  // that the passes name
  Image bound_;
  bool has_colour_ = false;
  Size viewport_;
  std::uint64_t work_ = 0;
};

}  // namespace relume::d3d11
