#include "windows/d3d11/carrier.hpp"
#include "windows/d3d12/transport.hpp"
#include "windows/inject/modules.hpp"

namespace relume::d3d11 {
namespace {

ComPtr<ID3D11Fence> make_fence(const Gpu& gpu) {
  ComPtr<ID3D11Device5> device;
  ComPtr<ID3D11Fence> fence;
  if (FAILED(gpu.device.As(&device))) fail(Fault::unsupported, "this system's Direct3D 11 has no fences");
  check(device->CreateFence(0, D3D11_FENCE_FLAG_SHARED, IID_PPV_ARGS(&fence)), "CreateFence");
  return fence;
}

ComPtr<ID3D12Device> make_device(const Gpu& gpu) {
  const auto create = reinterpret_cast<decltype(&D3D12CreateDevice)>(
      windows::find_system_function("d3d12.dll", "D3D12CreateDevice"));
  ComPtr<ID3D12Device> device;
  check(create != nullptr ? create(adapter_of(gpu).Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device))
                          : E_NOTIMPL,
        "D3D12CreateDevice");
  return device;
}

class SharingCarrier final : public Carrier {
 public:
  SharingCarrier(const Gpu& gpu, hosts::GameSession& session)
      : gpu_(gpu),
        fence_(make_fence(gpu)),
        device_(make_device(gpu)),
        queue_(d3d12::make_queue(device_.Get(), D3D12_COMMAND_LIST_TYPE_DIRECT)),
        twin_fence_(open<ID3D12Fence>(fence_.Get())),
        transport_(device_, session) {
    check(gpu.context.As(&context_), "ID3D11DeviceContext4");
  }

  std::shared_ptr<hosts::View> begin_frame(const void* key) override {
    transport_.collect();
    return transport_.begin_frame(key);
  }
  void forget(const void* key) override { transport_.forget(key); }
  void finish() override { transport_.leave_back_buffers(); }

  void allocate(Input& input, UINT bindings) override {
    D3D11_TEXTURE2D_DESC description = description_of(input, bindings);
    description.MiscFlags = D3D11_RESOURCE_MISC_SHARED | D3D11_RESOURCE_MISC_SHARED_NTHANDLE;
    input.texture = make_texture(gpu_.device.Get(), description);
    ComPtr<IDXGIResource1> shared;
    check(input.texture.As(&shared), "IDXGIResource1");
    input.twin =
        open<ID3D12Resource>(shared.Get(), DXGI_SHARED_RESOURCE_READ | DXGI_SHARED_RESOURCE_WRITE).Get();
  }

  // The context can wait in the middle of a frame, so every frame goes as a back buffer does.
  bool run(const void* key, const std::shared_ptr<hosts::View>& view, Inputs& inputs,
           relume_frame frame) override {
    const auto twin_of = [](const Input& input) -> d3d12::Texture {
      if (input.size.area() == 0) return {};
      return {static_cast<ID3D12Resource*>(input.twin.Get()), D3D12_RESOURCE_STATE_COMMON, input.size,
              input.largest, input.format};
    };
    check(context_->Signal(fence_.Get(), ++value_), "ID3D11DeviceContext4::Signal");
    context_->Flush();
    queue_->Wait(twin_fence_.Get(), value_);
    // Also after a refusal, so that the fence's values stay in order.
    const auto hand_back = [&](ID3D12CommandQueue* queue) {
      queue->Signal(twin_fence_.Get(), ++value_);
      context_->Wait(fence_.Get(), value_);
    };
    const std::unique_ptr<ID3D12CommandQueue, decltype(hand_back)> ending(queue_.Get(), hand_back);
    transport_.enhance(key, view, queue_.Get(),
                       {d3d12::Place::back_buffer, twin_of(inputs.colour), twin_of(inputs.motion),
                        twin_of(inputs.depth), twin_of(inputs.exposure), frame});
    return true;
  }

 private:
  template <class Twin, class Shared>
  ComPtr<Twin> open(Shared* shared, DWORD access = GENERIC_ALL) const {
    HANDLE given = nullptr;
    check(shared->CreateSharedHandle(nullptr, access, nullptr, &given), "CreateSharedHandle");
    const SystemHandle handle(given);
    ComPtr<Twin> twin;
    check(device_->OpenSharedHandle(given, IID_PPV_ARGS(&twin)), "OpenSharedHandle");
    return twin;
  }

  const Gpu& gpu_;
  ComPtr<ID3D11DeviceContext4> context_;
  ComPtr<ID3D11Fence> fence_;
  ComPtr<ID3D12Device> device_;
  ComPtr<ID3D12CommandQueue> queue_;
  ComPtr<ID3D12Fence> twin_fence_;
  std::uint64_t value_ = 0;
  d3d12::Transport transport_;
};

}  // namespace

std::unique_ptr<Carrier> make_sharing_carrier(const Gpu& gpu, hosts::GameSession& session) {
  return std::make_unique<SharingCarrier>(gpu, session);
}

}  // namespace relume::d3d11
