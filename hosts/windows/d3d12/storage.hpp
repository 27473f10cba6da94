// The memory between the game's queue and the pass.
#pragma once

#include <relume/relume.hpp>

#include "windows/d3d12/scene.hpp"

namespace relume::d3d12 {

inline constexpr int slot_count = 4;  // frames of one view in flight

// Where one frame's images lie in a slot, in bytes. The shaders know the first four places too.
struct SlotLayout {
  static constexpr std::uint32_t captured_flag = 0;
  static constexpr std::uint32_t done_flag = 64;
  static constexpr std::uint32_t used_exposure = 128;
  static constexpr std::uint32_t exposure = 132;
  static constexpr std::uint32_t residual = 256;

  // Both fail with Fault::unsupported if the colour's format is unknown or the frame is too large.
  static SlotLayout of(const Scene& scene);
  static SlotLayout largest_of(const Scene& scene);
  bool operator==(const SlotLayout&) const = default;

  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
  Size size;
  Size motion_size;  // empty if there is none
  Size depth_size;
  Size exposure_size;
  std::uint32_t pixel_bytes = 0;
  std::uint32_t colour_pitch = 0;
  std::uint32_t colour = 0;
  std::uint32_t motion = 0;
  std::uint32_t depth = 0;
  std::uint32_t bytes = residual;
};

// The buffer that both the game's queue and the pass reach.
class Slots {
 public:
  // It is shared with `importer`, or lies in host memory if that is null.
  Slots(ID3D12Device* device, const api::Device* importer, std::size_t slot_bytes);
  // One slot, which the pass knows as the part of `wrapped` from `first_byte` on.
  Slots(ComPtr<ID3D12Resource> buffer, api::Buffer wrapped, std::size_t first_byte)
      : slot_bytes_(buffer->GetDesc().Width),
        buffer_(std::move(buffer)),
        imported_(std::move(wrapped)),
        first_byte_(first_byte) {}

  [[nodiscard]] std::size_t slot_bytes() const { return slot_bytes_; }
  [[nodiscard]] ID3D12Resource* buffer() const { return buffer_.Get(); }
  [[nodiscard]] D3D12_GPU_VIRTUAL_ADDRESS address(int slot) const {
    return buffer_->GetGPUVirtualAddress() + slot * slot_bytes_;
  }
  [[nodiscard]] api::Buffer& imported() { return imported_; }

  // Points the frame's images into that slot.
  void place(relume_frame& frame, int slot, const SlotLayout& layout) const;
  [[nodiscard]] relume_sync flag(int slot, std::uint32_t place, std::uint32_t token) const {
    return {nullptr, imported_.get(), slot * slot_bytes_ + place, token};
  }
  // For slots in host memory. In shared ones the pass sets the flag itself.
  void mark_done(int slot, std::uint32_t token) const;

 private:
  std::size_t slot_bytes_;
  ComPtr<ID3D12Resource> buffer_;
  SystemHandle handle_;  // outlives the import
  api::Buffer imported_;
  std::size_t first_byte_ = 0;
  std::byte* host_ = nullptr;
};

// All that frames up to one size need.
struct Storage {
  Storage(ID3D12Device* device, std::shared_ptr<Slots> slots, const SlotLayout& largest, Place place);

  [[nodiscard]] Texture substitute_for(const Scene& scene) const;

  SlotLayout largest;
  Place place;
  std::shared_ptr<Slots> slots;
  ComPtr<ID3D12Resource> original;  // the colour's bits, as the game gave them
  ComPtr<ID3D12Resource> result;
  ComPtr<ID3D12Resource> substitute;  // the texture that the upscaler gets for the colour
};

// Tells the pass of dynamic resolution, and returns the layout that holds any of the scene's sizes.
SlotLayout announce_largest(Scene& scene);
void log_staging(hosts::Log& log, const Scene& scene, const SlotLayout& layout);

}  // namespace relume::d3d12
