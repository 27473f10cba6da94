// The memory between the game's queue and the pass.
#pragma once

#include <relume/relume.hpp>

#include "windows/d3d12/scene.hpp"

namespace relume::d3d12 {

inline constexpr int slot_count = 4;  // frames in flight

// Where one frame's images lie in a slot, in bytes. The shaders know the first four places too.
struct SlotLayout {
  static constexpr std::uint32_t captured_flag = 0;
  static constexpr std::uint32_t done_flag = 64;
  static constexpr std::uint32_t used_exposure = 128;
  static constexpr std::uint32_t exposure = 132;
  static constexpr std::uint32_t residual = 256;

  SlotLayout() = default;
  // Fails with Fault::unsupported if the colour's format is unknown or the frame is too large.
  explicit SlotLayout(const Scene& scene);
  bool operator==(const SlotLayout&) const = default;

  [[nodiscard]] std::uint32_t colour_bytes() const { return colour_pitch * size.height; }

  relume_format format = RELUME_FORMAT_NONE;
  Size size;
  Size motion_size;  // empty if there is none
  Size depth_size;
  std::uint32_t pixel_bytes = 0;
  std::uint32_t colour_pitch = 0;
  std::uint32_t colour = 0;
  std::uint32_t motion = 0;
  std::uint32_t depth = 0;
  std::uint32_t bytes = residual;
};

class Storage {
 public:
  // The slots are shared with `importer`, or lie in host memory if that is null.
  Storage(ID3D12Device* device, const api::Device* importer, std::size_t slot_bytes,
          std::size_t colour_bytes);

  [[nodiscard]] bool fits(const SlotLayout& layout) const {
    return layout.bytes <= slot_bytes && layout.colour_bytes() <= colour_bytes;
  }
  [[nodiscard]] D3D12_GPU_VIRTUAL_ADDRESS slot_address(int slot) const {
    return slots->GetGPUVirtualAddress() + slot * slot_bytes;
  }

  // The scene's frame with its images in that slot.
  [[nodiscard]] relume_frame frame_in(int slot, const SlotLayout& layout, const Scene& scene) const;
  [[nodiscard]] relume_sync flag(int slot, std::uint32_t place, std::uint32_t token) const {
    return {nullptr, imported.get(), slot * slot_bytes + place, token};
  }
  // For slots in host memory. In shared ones the pass sets the flag itself.
  void mark_done(int slot, std::uint32_t token) const;

  const std::size_t slot_bytes;
  const std::size_t colour_bytes;
  const ComPtr<ID3D12Resource> slots;
  const ComPtr<ID3D12Resource> original;  // the colour's bits, as the game gave them
  const ComPtr<ID3D12Resource> result;

 private:
  SystemHandle handle_;  // outlives the import
  std::byte* host_ = nullptr;

 public:
  api::Buffer imported;
};

}  // namespace relume::d3d12
