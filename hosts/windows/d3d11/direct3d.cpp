#include "windows/d3d11/direct3d.hpp"

namespace relume::d3d11 {
namespace {

thread_local bool borrows = false;

}  // namespace

D3D11_TEXTURE2D_DESC description_of(Texture* texture) {
  D3D11_TEXTURE2D_DESC description{};
  texture->GetDesc(&description);
  return description;
}

Size size_of(Texture* texture) {
  const D3D11_TEXTURE2D_DESC description = description_of(texture);
  return {static_cast<int>(description.Width), static_cast<int>(description.Height)};
}

ComPtr<ID3D11Device> device_of(ID3D11DeviceChild* child) {
  ComPtr<ID3D11Device> device;
  child->GetDevice(&device);
  return device;
}

ComPtr<Texture> make_texture(ID3D11Device* device, const D3D11_TEXTURE2D_DESC& description) {
  ComPtr<Texture> texture;
  check(device->CreateTexture2D(&description, nullptr, &texture), "CreateTexture2D");
  return texture;
}

void copy_part(ID3D11DeviceContext* context, Texture* to, Texture* from, Size size, int left) {
  const D3D11_BOX box{static_cast<UINT>(left),        0, 0, static_cast<UINT>(size.width),
                      static_cast<UINT>(size.height), 1};
  if (left < size.width) context->CopySubresourceRegion(to, 0, left, 0, 0, from, 0, &box);
}

ContextLock::ContextLock(ID3D11DeviceContext* context) {
  if (SUCCEEDED(context->QueryInterface(IID_PPV_ARGS(&threads_)))) threads_->Enter();
}

ContextLock::~ContextLock() {
  if (threads_) threads_->Leave();
}

Gpu::Gpu(ComPtr<ID3D11Device> game_device) : device(std::move(game_device)) {
  ComPtr<ID3D11Device1> newer;
  check(device.As(&newer), "ID3D11Device1");
  newer->GetImmediateContext1(&context);
  const bool is_single = (device->GetCreationFlags() & D3D11_CREATE_DEVICE_SINGLETHREADED) != 0;
  const D3D_FEATURE_LEVEL level = std::min(device->GetFeatureLevel(), D3D_FEATURE_LEVEL_11_1);
  check(newer->CreateDeviceContextState(is_single ? D3D11_1_CREATE_DEVICE_CONTEXT_STATE_SINGLETHREADED : 0,
                                        &level, 1, D3D11_SDK_VERSION, __uuidof(ID3D11Device), nullptr,
                                        &own_state_),
        "CreateDeviceContextState");
}

void Gpu::borrow(const std::function<void()>& action) const {
  const ContextLock lock(context.Get());
  ComPtr<ID3DDeviceContextState> games;
  borrows = true;
  context->SwapDeviceContextState(own_state_.Get(), &games);
  const auto give_back = [&](ID3D11DeviceContext1* borrowed) {
    borrowed->ClearState();
    borrowed->SwapDeviceContextState(games.Get(), nullptr);
    borrows = false;
  };
  const std::unique_ptr<ID3D11DeviceContext1, decltype(give_back)> ending(context.Get(), give_back);
  action();
}

bool Gpu::is_borrowed() { return borrows; }

ComPtr<Texture> Screen::back_buffer() const {
  ComPtr<Texture> buffer;
  check(chain->GetBuffer(0, IID_PPV_ARGS(&buffer)), "IDXGISwapChain::GetBuffer");
  return buffer;
}

relume_encoding Screen::encoding() const {
  return d3d12::encoding_of(description_of(back_buffer().Get()).Format, colour_space);
}

}  // namespace relume::d3d11
