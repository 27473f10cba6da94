#include "windows/inject/late_start.hpp"

#include <atomic>
#include <mutex>

#include "windows/d3d11/direct3d.hpp"
#include "windows/inject/direct3d_hooks.hpp"
#include "windows/inject/modules.hpp"

namespace relume::windows {
namespace {

using d3d12::ComPtr;

struct BusyQueues {
  std::atomic<DWORD> presenting_thread = 0;  // 0 while nobody asks
  std::mutex mutex;
  ComPtr<ID3D12CommandQueue> latest, latest_of_presenter;
  bool are_several = false;
};
BusyQueues& busy = *new BusyQueues;  // never destroyed: other threads may submit while the process ends

bool is_loaded(const char* library) {
  return GetModuleHandleW((system_folder() / library).c_str()) != nullptr;
}

bool has_window() {
  const auto is_anothers = [](HWND window, LPARAM) -> BOOL {
    DWORD process = 0;
    GetWindowThreadProcessId(window, &process);
    return process != GetCurrentProcessId() || !IsWindowVisible(window);
  };
  return !EnumWindows(is_anothers, 0);
}

// The factory's hooks do the rest.
void make_chain(IDXGIFactory2* factory, IUnknown* device_or_queue) {
  const HWND window = CreateWindowW(L"STATIC", L"", WS_POPUP, 0, 0, 8, 8, nullptr, nullptr, nullptr, nullptr);
  const DXGI_SWAP_CHAIN_DESC1 description{.Width = 8,
                                          .Height = 8,
                                          .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                          .SampleDesc = {1, 0},
                                          .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                          .BufferCount = 2,
                                          .SwapEffect = DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL};
  ComPtr<IDXGISwapChain1> chain;
  factory->CreateSwapChainForHwnd(device_or_queue, window, &description, nullptr, nullptr, &chain);
  chain.Reset();
  DestroyWindow(window);
}

DWORD WINAPI catch_up(void* /*nothing*/) try {
  const ComPtr<IDXGIFactory2> factory = hook_factories();
  ComPtr<IDXGIAdapter> adapter;
  if (!factory || !has_window() || FAILED(factory->EnumAdapters(0, &adapter))) return 0;
  if (is_loaded("d3d12.dll")) {
    const auto create = reinterpret_cast<decltype(&D3D12CreateDevice)>(
        find_system_function("d3d12.dll", "D3D12CreateDevice"));
    if (ComPtr<ID3D12Device> device;
        SUCCEEDED(create(adapter.Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)))) {
      hook_queues(device.Get());
      make_chain(factory.Get(), d3d12::make_queue(device.Get(), D3D12_COMMAND_LIST_TYPE_DIRECT).Get());
    }
  }
  if (is_loaded("d3d11.dll")) {
    const auto create = reinterpret_cast<decltype(&D3D11CreateDevice)>(
        find_system_function("d3d11.dll", "D3D11CreateDevice"));
    ComPtr<ID3D11Device> device;
    if (SUCCEEDED(create(adapter.Get(), D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                         &device, nullptr, nullptr)))
      make_chain(factory.Get(), device.Get());
  }
  return 0;
} catch (const std::exception&) {
  return 1;  // the upscaler's calls still come
}

}  // namespace

void note_busy_queue(ID3D12CommandQueue* queue) {
  if (busy.presenting_thread == 0 || queue->GetDesc().Type != D3D12_COMMAND_LIST_TYPE_DIRECT) return;
  const std::scoped_lock lock(busy.mutex);
  busy.are_several |= busy.latest && busy.latest.Get() != queue;
  busy.latest = queue;
  if (GetCurrentThreadId() == busy.presenting_thread) busy.latest_of_presenter = queue;
}

ComPtr<ID3D12CommandQueue> guess_presenting_queue(ID3D12Device* device) {
  const std::scoped_lock lock(busy.mutex);
  ComPtr<ID3D12CommandQueue> queue = busy.are_several ? busy.latest_of_presenter : busy.latest;
  ComPtr<ID3D12Device> its_device;
  if (queue && (FAILED(queue->GetDevice(IID_PPV_ARGS(&its_device))) || its_device.Get() != device))
    queue.Reset();
  busy.latest.Reset();
  busy.latest_of_presenter.Reset();
  busy.are_several = false;
  busy.presenting_thread = queue ? 0 : GetCurrentThreadId();
  return queue;
}

// The thread starts once the loader's lock is free.
void catch_up_with_game() {
  if (!is_loaded("d3d11.dll") && !is_loaded("d3d12.dll")) return;
  const SystemHandle thread(CreateThread(nullptr, 0, catch_up, nullptr, 0, nullptr));
}

}  // namespace relume::windows
