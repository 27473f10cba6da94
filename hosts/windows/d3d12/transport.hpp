// Takes one Direct3D 12 device's textures to the pass and back.
#pragma once

#include <future>

#include "common/game_device.hpp"
#include "windows/d3d12/ring.hpp"
#include "windows/proton/vkd3d.hpp"

namespace relume::d3d12 {

// One thread at a time. A frame that cannot be taken goes through untouched, and the cause is thrown.
class Transport {
 public:
  Transport(ComPtr<ID3D12Device> device, hosts::GameSession& session);

  // Returns the texture that the upscaler should get for its colour, if there is one.
  std::optional<windows::UpscaleCall::Texture> enhance(const windows::UpscaleCall& call, Place place);
  void enhance(const Screen& screen, const void* key);

  // The same in two steps, for textures of the caller's own.
  std::shared_ptr<hosts::View> begin_frame(const void* key) { return passes_.begin_frame(key); }
  void enhance(const void* key, const std::shared_ptr<hosts::View>& view, ID3D12CommandQueue* queue,
               const Scene& scene);

  // The context or swap chain is out of use, so its pass and its memory may go to another.
  void forget(const void* key);
  // Returns when no work of ours uses a back buffer.
  void leave_back_buffers() { lists_.finish(); }

  // Reports the frames that have ended. True if none is left, so that the transport can be destroyed.
  bool collect();
  [[nodiscard]] bool is_on_proton() const { return vkd3d_ != nullptr; }
  [[nodiscard]] ID3D12Device* device() const { return device_.Get(); }

 private:
  struct KeyedRing {
    const void* key;  // null if it is spare
    bool records;
    std::unique_ptr<Ring> ring;
  };

  Ring* ring_for(const void* key, const hosts::View& view);

  const ComPtr<ID3D12Device> device_;
  const std::shared_ptr<const proton::Vkd3d> vkd3d_;  // may be null
  hosts::GameSession& session_;
  hosts::GameDevice passes_;
  std::shared_ptr<const hosts::PassDevice> pass_device_;
  std::shared_future<std::shared_ptr<const Interop>> interop_;
  std::vector<KeyedRing> rings_;
  OwnLists lists_;
};

}  // namespace relume::d3d12
