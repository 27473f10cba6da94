// Small tools over Direct3D 11.
#pragma once

#include <d3d11_4.h>

#include "windows/d3d12/direct3d.hpp"

namespace relume::d3d11 {

using d3d12::check;
using d3d12::ComPtr;
using Texture = ID3D11Texture2D;

D3D11_TEXTURE2D_DESC description_of(Texture* texture);
Size size_of(Texture* texture);
ComPtr<ID3D11Device> device_of(ID3D11DeviceChild* child);

ComPtr<Texture> make_texture(ID3D11Device* device, const D3D11_TEXTURE2D_DESC& description);

// From `left` to the edge of `size`.
void copy_part(ID3D11DeviceContext* context, Texture* to, Texture* from, Size size, int left = 0);

// The lock with which a game lets several threads use its context; it does nothing for other games.
class ContextLock {
 public:
  explicit ContextLock(ID3D11DeviceContext* context);
  ContextLock(const ContextLock&) = delete;
  ContextLock& operator=(const ContextLock&) = delete;
  ~ContextLock();

 private:
  ComPtr<ID3D11Multithread> threads_;
};

// The game's device and its immediate context.
class Gpu {
 public:
  explicit Gpu(ComPtr<ID3D11Device> game_device);

  // Runs the action with bindings of our own, and then gives the game its own back.
  void borrow(const std::function<void()>& action) const;
  // Whether this thread is within that.
  static bool is_borrowed();

  const ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext1> context;

 private:
  ComPtr<ID3DDeviceContextState> own_state_;
};

struct Screen {
  ComPtr<IDXGISwapChain> chain;
  ComPtr<ID3D11Device> device;
  DXGI_COLOR_SPACE_TYPE colour_space = DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709;

  // Never keep it, nor a view of it: a swap chain cannot be resized while anyone does.
  [[nodiscard]] ComPtr<Texture> back_buffer() const;
  [[nodiscard]] relume_encoding encoding() const;
};

}  // namespace relume::d3d11
