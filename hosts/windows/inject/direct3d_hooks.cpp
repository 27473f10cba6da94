// From the factory to the swap chain to Present, and the queues' submissions.
#include "windows/inject/direct3d_hooks.hpp"

#include <atomic>
#include <tuple>

#include "common/text.hpp"
#include "windows/d3d12/frame_ring.hpp"
#include "windows/inject/hook.hpp"
#include "windows/inject/late_start.hpp"
#include "windows/inject/modules.hpp"
#include "windows/session.hpp"

namespace relume::windows {
namespace {

using Microsoft::WRL::ComPtr;

// A swap chain does not tell these two, so they ride on it as private data, and end with it.
constexpr GUID queue_key{0x6b1f3c52, 0x8d07, 0x4a9e, {0x91, 0x3c, 0x52, 0xe4, 0x0b, 0x77, 0xa1, 0x01}};
constexpr GUID colour_space_key{0x6b1f3c52, 0x8d07, 0x4a9e, {0x91, 0x3c, 0x52, 0xe4, 0x0b, 0x77, 0xa1, 0x02}};

thread_local int present_depth = 0;
std::atomic<bool> has_hooked_a_factory = false;

template <class Value>
bool read_private(IDXGISwapChain* chain, const GUID& key, Value* value) {
  UINT bytes = sizeof(Value);  // NOLINT(bugprone-sizeof-expression): it may be a pointer
  return SUCCEEDED(chain->GetPrivateData(key, &bytes, static_cast<void*>(value)));
}

// A removed device cannot be made anew while anything of ours holds it.
void release_removed_devices() {
  in_running_session([](Session& session) { session.release_removed_devices(); });
}

// Chains of other APIs are given a device, not a queue.
bool remember_queue(IDXGISwapChain* chain, IUnknown* given) {
  ComPtr<ID3D12CommandQueue> queue;
  return SUCCEEDED(given->QueryInterface(IID_PPV_ARGS(&queue))) &&
         SUCCEEDED(chain->SetPrivateDataInterface(queue_key, queue.Get()));
}

void before_present(IDXGISwapChain* chain) {
  const auto present = [&](auto& screen) {
    read_private(chain, colour_space_key, &screen.colour_space);
    in_session([&](Session& session) { session.present(screen); });
  };
  if (d3d12::Screen screen; read_private(chain, queue_key, screen.queue.GetAddressOf())) {
    if (SUCCEEDED(chain->QueryInterface(IID_PPV_ARGS(&screen.chain)))) present(screen);
  } else if (d3d11::Screen older{chain}; SUCCEEDED(chain->GetDevice(IID_PPV_ARGS(&older.device)))) {
    present(older);
  } else if (ComPtr<ID3D12Device> device; SUCCEEDED(chain->GetDevice(IID_PPV_ARGS(&device)))) {
    const auto queue = guess_presenting_queue(device.Get());
    if (queue && remember_queue(chain, queue.Get())) before_present(chain);
  }
}

template <class... Rest>
HRESULT present(HRESULT (*original)(IDXGISwapChain*, UINT, UINT, Rest...), IDXGISwapChain* chain,
                UINT interval, UINT flags, Rest... rest) {
  const Outermost outermost(present_depth);
  if (outermost && (flags & DXGI_PRESENT_TEST) == 0) before_present(chain);
  const HRESULT result = original(chain, interval, flags, rest...);
  if (FAILED(result)) release_removed_devices();
  return result;
}

template <class... Rest>
HRESULT resize(HRESULT (*original)(IDXGISwapChain*, UINT, UINT, UINT, DXGI_FORMAT, UINT, Rest...),
               IDXGISwapChain* chain, UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags,
               Rest... rest) {
  if (ComPtr<ID3D12CommandQueue> queue; read_private(chain, queue_key, queue.GetAddressOf())) {
    in_session([](Session& session) { session.leave_back_buffers(); });
  }
  const HRESULT result = original(chain, count, width, height, format, flags, rest...);
  if (FAILED(result)) release_removed_devices();
  return result;
}

HRESULT resize_with_queues(HRESULT (*original)(IDXGISwapChain*, UINT, UINT, UINT, DXGI_FORMAT, UINT,
                                               const UINT*, IUnknown* const*),
                           IDXGISwapChain* chain, UINT count, UINT width, UINT height, DXGI_FORMAT format,
                           UINT flags, const UINT* nodes, IUnknown* const* queues) {
  const HRESULT result = resize(original, chain, count, width, height, format, flags, nodes, queues);
  if (SUCCEEDED(result) && count > 0 && queues != nullptr) remember_queue(chain, queues[0]);
  return result;
}

HRESULT set_colour_space(HRESULT (*original)(IDXGISwapChain*, DXGI_COLOR_SPACE_TYPE), IDXGISwapChain* chain,
                         DXGI_COLOR_SPACE_TYPE space) {
  const HRESULT result = original(chain, space);
  if (SUCCEEDED(result)) chain->SetPrivateData(colour_space_key, sizeof space, &space);
  return result;
}

// Each of the four ways to make a chain takes the queue first and gives the chain last.
template <class... Rest>
HRESULT create_chain(HRESULT (*original)(IDXGIFactory*, IUnknown*, Rest...), IDXGIFactory* factory,
                     IUnknown* queue, Rest... rest) {
  const HRESULT result = original(factory, queue, rest...);
  auto** made = std::get<sizeof...(rest) - 1>(std::tie(rest...));
  if (FAILED(result) || made == nullptr || *made == nullptr) return result;
  remember_queue(*made, queue);
  hook_method<present<>>(*made, 8, "IDXGISwapChain::Present");
  hook_method<resize<>>(*made, 13, "IDXGISwapChain::ResizeBuffers");
  if (ComPtr<IDXGISwapChain1> newer; SUCCEEDED((*made)->QueryInterface(IID_PPV_ARGS(&newer))))
    hook_method<present<const DXGI_PRESENT_PARAMETERS*>>(newer.Get(), 22, "IDXGISwapChain1::Present1");
  ComPtr<IDXGISwapChain3> chain;
  if (FAILED((*made)->QueryInterface(IID_PPV_ARGS(&chain)))) return result;
  hook_method<set_colour_space>(chain.Get(), 38, "IDXGISwapChain3::SetColorSpace1");
  hook_method<resize_with_queues>(chain.Get(), 39, "IDXGISwapChain3::ResizeBuffers1");
  return result;
}

void hook_factory(IUnknown* made) {
  ComPtr<IDXGIFactory2> factory;
  if (FAILED(made->QueryInterface(IID_PPV_ARGS(&factory)))) return;
  has_hooked_a_factory = true;
  using Description = const DXGI_SWAP_CHAIN_DESC1*;
  using FullScreen = const DXGI_SWAP_CHAIN_FULLSCREEN_DESC*;
  hook_method<create_chain<DXGI_SWAP_CHAIN_DESC*, IDXGISwapChain**>>(factory.Get(), 10,
                                                                     "IDXGIFactory::CreateSwapChain");
  hook_method<create_chain<HWND, Description, FullScreen, IDXGIOutput*, IDXGISwapChain1**>>(
      factory.Get(), 15, "IDXGIFactory2::CreateSwapChainForHwnd");
  hook_method<create_chain<IUnknown*, Description, IDXGIOutput*, IDXGISwapChain1**>>(
      factory.Get(), 16, "IDXGIFactory2::CreateSwapChainForCoreWindow");
  hook_method<create_chain<Description, IDXGIOutput*, IDXGISwapChain1**>>(
      factory.Get(), 24, "IDXGIFactory2::CreateSwapChainForComposition");
}

template <class... Flags>
HRESULT create_factory(HRESULT (*original)(Flags..., REFIID, void**), Flags... flags, REFIID type,
                       void** made) {
  const HRESULT result = original(flags..., type, made);
  if (SUCCEEDED(result) && made != nullptr) hook_factory(static_cast<IUnknown*>(*made));
  return result;
}

template <class Function>
struct CreateDevice;

// Direct3D 11 makes a factory for itself, and another tool may have saved the factory functions before we
// came.
template <class... Arguments>
struct CreateDevice<HRESULT(Arguments...)> {
  static HRESULT call(HRESULT (*original)(Arguments...), Arguments... arguments) {
    release_removed_devices();
    if (!has_hooked_a_factory) hook_factories();
    const HRESULT result = original(arguments...);
    if constexpr ((std::is_same_v<Arguments, ID3D11Device**> || ...)) {
      ID3D11Device** made = std::get<ID3D11Device**>(std::tuple(arguments...));
      if (SUCCEEDED(result) && made != nullptr && *made != nullptr) d3d11::follow_deferred_contexts(*made);
    }
    return result;
  }
};

void execute(void (*original)(ID3D12CommandQueue*, UINT, ID3D12CommandList* const*),
             ID3D12CommandQueue* queue, UINT count, ID3D12CommandList* const* lists) {
  original(queue, count, lists);
  note_busy_queue(queue);
  d3d12::FrameRing::submitted(queue, {lists, count});
}

}  // namespace

// Only the system's libraries: another tool's dxgi.dll ends up calling the system's.
void hook_direct3d_exports(HMODULE module) {
  const std::string file = hosts::lower_case(module_file(module).string());
  const auto is_system = [&](const char* name) {
    return file == hosts::lower_case((system_folder() / name).string());
  };
  if (is_system("d3d12.dll"))
    hook_export<CreateDevice<decltype(D3D12CreateDevice)>::call>(module, "D3D12CreateDevice");
  if (is_system("d3d11.dll")) {
    hook_export<CreateDevice<decltype(D3D11CreateDevice)>::call>(module, "D3D11CreateDevice");
    hook_export<CreateDevice<decltype(D3D11CreateDeviceAndSwapChain)>::call>(module,
                                                                             "D3D11CreateDeviceAndSwapChain");
  }
  if (!is_system("dxgi.dll")) return;
  hook_export<create_factory<>>(module, "CreateDXGIFactory");
  hook_export<create_factory<>>(module, "CreateDXGIFactory1");
  hook_export<create_factory<UINT>>(module, "CreateDXGIFactory2");
}

ComPtr<IDXGIFactory2> hook_factories() {
  const auto create =
      reinterpret_cast<decltype(&CreateDXGIFactory1)>(find_system_function("dxgi.dll", "CreateDXGIFactory1"));
  ComPtr<IDXGIFactory2> factory;
  if (create != nullptr && SUCCEEDED(create(IID_PPV_ARGS(&factory)))) hook_factory(factory.Get());
  return factory;
}

void hook_queues(ID3D12Device* device) {
  for (const auto type : {D3D12_COMMAND_LIST_TYPE_DIRECT, D3D12_COMMAND_LIST_TYPE_COMPUTE}) {
    hook_method<execute>(d3d12::make_queue(device, type).Get(), 10,
                         "ID3D12CommandQueue::ExecuteCommandLists");
  }
}

}  // namespace relume::windows
