// Takes one Direct3D 12 device's textures to the pass and back.
#pragma once

#include <future>

#include "common/game_device.hpp"
#include "windows/d3d12/frame_ring.hpp"

namespace relume::d3d12 {

// One thread at a time. A frame that cannot be taken goes through untouched, and the cause is thrown.
class Transport {
 public:
  Transport(ComPtr<ID3D12Device> device, hosts::GameSession& session);

  // Returns the texture that the upscaler should get for its colour, if there is one.
  std::optional<windows::UpscaleCall::Texture> enhance(const windows::UpscaleCall& call, Place place);
  void enhance(const Screen& screen, const void* key);

  // The context or swap chain is out of use, so its pass and its memory may go to another.
  void forget(const void* key);
  // Returns when no work of ours uses a back buffer.
  void leave_back_buffers() { lists_.finish(); }

  // Reports the frames that have ended. True if none is left, so that the transport can be destroyed.
  bool collect();
  [[nodiscard]] ID3D12Device* device() const { return device_.Get(); }

 private:
  struct KeyedRing {
    const void* key;  // null if it is spare
    std::unique_ptr<FrameRing> ring;
  };

  FrameRing* ring_for(const void* key, const hosts::View& view);

  const ComPtr<ID3D12Device> device_;
  hosts::GameSession& session_;
  hosts::GameDevice passes_;
  std::shared_ptr<const hosts::PassDevice> pass_device_;
  std::shared_future<std::shared_ptr<const Interop>> interop_;
  std::vector<KeyedRing> rings_;
  OwnLists lists_;
};

}  // namespace relume::d3d12
