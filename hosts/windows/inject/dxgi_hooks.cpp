// From the factory to the swap chain to Present, and the queues' submissions.
#include "common/text.hpp"
#include "windows/inject/hooks.hpp"
#include "windows/inject/patch.hpp"
#include "windows/session.hpp"

namespace relume::d3d12 {
namespace {

MethodHook create_hook("IDXGIFactory::CreateSwapChain", 10);
MethodHook create_for_window_hook("IDXGIFactory2::CreateSwapChainForHwnd", 15);
MethodHook present_hook("IDXGISwapChain::Present", 8);
MethodHook present1_hook("IDXGISwapChain1::Present1", 22);
MethodHook resize_hook("IDXGISwapChain::ResizeBuffers", 13);
MethodHook resize1_hook("IDXGISwapChain3::ResizeBuffers1", 39);
MethodHook colour_space_hook("IDXGISwapChain3::SetColorSpace1", 38);
MethodHook execute_hook("ID3D12CommandQueue::ExecuteCommandLists", 10);

// A swap chain does not tell these two, so they ride on it as private data, and end with it.
constexpr GUID queue_key{0x6b1f3c52, 0x8d07, 0x4a9e, {0x91, 0x3c, 0x52, 0xe4, 0x0b, 0x77, 0xa1, 0x01}};
constexpr GUID colour_space_key{0x6b1f3c52, 0x8d07, 0x4a9e, {0x91, 0x3c, 0x52, 0xe4, 0x0b, 0x77, 0xa1, 0x02}};

thread_local int present_depth = 0;

template <class Value>
bool read_private(IDXGISwapChain* chain, const GUID& key, Value* value) {
  UINT bytes = sizeof(Value);  // NOLINT(bugprone-sizeof-expression): it may be a pointer
  return SUCCEEDED(chain->GetPrivateData(key, &bytes, static_cast<void*>(value)));
}

void before_present(IDXGISwapChain* chain, UINT flags) {
  Screen screen;
  if ((flags & DXGI_PRESENT_TEST) != 0 || !read_private(chain, queue_key, screen.queue.GetAddressOf()))
    return;
  if (FAILED(chain->QueryInterface(IID_PPV_ARGS(&screen.chain)))) return;
  read_private(chain, colour_space_key, &screen.colour_space);
  in_session([&](Session& session) { session.present(screen); });
}

void before_resize(IDXGISwapChain* chain) {
  ComPtr<ID3D12CommandQueue> queue;
  if (read_private(chain, queue_key, queue.GetAddressOf()))
    in_session([](Session& session) { session.leave_back_buffers(); });
}

HRESULT present(IDXGISwapChain* chain, UINT interval, UINT flags) {
  const Outermost outermost(present_depth);
  if (outermost) before_present(chain, flags);
  return present_hook.call<HRESULT>(chain, interval, flags);
}

HRESULT present1(IDXGISwapChain* chain, UINT interval, UINT flags,
                 const DXGI_PRESENT_PARAMETERS* parameters) {
  const Outermost outermost(present_depth);
  if (outermost) before_present(chain, flags);
  return present1_hook.call<HRESULT>(chain, interval, flags, parameters);
}

HRESULT resize(IDXGISwapChain* chain, UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags) {
  before_resize(chain);
  return resize_hook.call<HRESULT>(chain, count, width, height, format, flags);
}

HRESULT resize1(IDXGISwapChain* chain, UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags,
                const UINT* nodes, IUnknown* const* queues) {
  before_resize(chain);
  const auto result = resize1_hook.call<HRESULT>(chain, count, width, height, format, flags, nodes, queues);
  ComPtr<ID3D12CommandQueue> queue;
  if (SUCCEEDED(result) && count > 0 && queues != nullptr &&
      SUCCEEDED(queues[0]->QueryInterface(IID_PPV_ARGS(&queue)))) {
    chain->SetPrivateDataInterface(queue_key, queue.Get());
  }
  return result;
}

HRESULT set_colour_space(IDXGISwapChain* chain, DXGI_COLOR_SPACE_TYPE space) {
  const auto result = colour_space_hook.call<HRESULT>(chain, space);
  if (SUCCEEDED(result)) chain->SetPrivateData(colour_space_key, sizeof space, &space);
  return result;
}

// Chains of other APIs are given a device, not a queue, and stay as they are.
void adopt(IUnknown* device, IDXGISwapChain* made) {
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<IDXGISwapChain3> chain;
  if (FAILED(device->QueryInterface(IID_PPV_ARGS(&queue))) ||
      FAILED(made->QueryInterface(IID_PPV_ARGS(&chain))))
    return;
  chain->SetPrivateDataInterface(queue_key, queue.Get());
  present_hook.install(chain.Get(), present);
  present1_hook.install(chain.Get(), present1);
  resize_hook.install(chain.Get(), resize);
  resize1_hook.install(chain.Get(), resize1);
  colour_space_hook.install(chain.Get(), set_colour_space);
}

HRESULT create(IDXGIFactory* factory, IUnknown* device, DXGI_SWAP_CHAIN_DESC* description,
               IDXGISwapChain** chain) {
  const auto result = create_hook.call<HRESULT>(factory, device, description, chain);
  if (SUCCEEDED(result)) adopt(device, *chain);
  return result;
}

HRESULT create_for_window(IDXGIFactory* factory, IUnknown* device, HWND window,
                          const DXGI_SWAP_CHAIN_DESC1* description,
                          const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* full_screen, IDXGIOutput* output,
                          IDXGISwapChain1** chain) {
  const auto result =
      create_for_window_hook.call<HRESULT>(factory, device, window, description, full_screen, output, chain);
  if (SUCCEEDED(result)) adopt(device, *chain);
  return result;
}

template <bool takes_flags>
long create_factory(void* first, void* second, void* third, void* original) {
  const HRESULT result = call_original(original, first, second, third);
  auto** made = static_cast<IUnknown**>(takes_flags ? third : second);
  ComPtr<IDXGIFactory2> factory;
  if (SUCCEEDED(result) && made != nullptr && SUCCEEDED((*made)->QueryInterface(IID_PPV_ARGS(&factory)))) {
    create_hook.install(factory.Get(), create);
    create_for_window_hook.install(factory.Get(), create_for_window);
  }
  return result;
}

void execute(ID3D12CommandQueue* queue, UINT count, ID3D12CommandList* const* lists) {
  execute_hook.call<void>(queue, count, lists);
  Bridge::submitted(queue, {lists, count});
}

}  // namespace

// Only the system's library: another tool's dxgi.dll ends up calling that one.
void hook_dxgi_exports(HMODULE module) {
  if (hosts::lower_case(module_file(module).string()) !=
      hosts::lower_case((system_folder() / "dxgi.dll").string()))
    return;
  hook_export(module, "CreateDXGIFactory", create_factory<false>);
  hook_export(module, "CreateDXGIFactory1", create_factory<false>);
  hook_export(module, "CreateDXGIFactory2", create_factory<true>);
}

void hook_queues(ID3D12Device* device) {
  for (const auto type : {D3D12_COMMAND_LIST_TYPE_DIRECT, D3D12_COMMAND_LIST_TYPE_COMPUTE}) {
    execute_hook.install(make_queue(device, type).Get(), execute);
  }
}

}  // namespace relume::d3d12
