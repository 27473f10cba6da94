#include "windows/d3d11/depth_hooks.hpp"

#include <atomic>

#include "windows/d3d11/deferred_tracks.hpp"
#include "windows/inject/hook.hpp"
#include "windows/inject/modules.hpp"

namespace relume::d3d11 {
namespace {

using Context = ID3D11DeviceContext;

std::atomic<const Context*> watched = nullptr;
std::atomic<std::uint64_t> work = 0;  // one thread at a time draws, so it needs no locked addition
auto& the_watch = *new std::atomic<std::shared_ptr<DepthWatch>>;  // never destroyed, like the session
thread_local int list_depth = 0;

void count(Context* context, std::uint64_t vertices) noexcept try {
  constexpr auto relaxed = std::memory_order_relaxed;
  const Context* immediate = watched.load(relaxed);
  if (context == immediate) return work.store(work.load(relaxed) + hosts::work_of(vertices), relaxed);
  if (DepthTrack* track = immediate != nullptr ? deferred_track_of(context) : nullptr)
    track->add_work(hosts::work_of(vertices));
} catch (const std::bad_alloc&) {
  return;  // the draw goes uncounted
}

// The action gets the watch and the context's track.
template <class Action>
void tell_watch(Context* context, Action action) noexcept try {
  const Context* immediate = watched;
  const std::shared_ptr<DepthWatch> watch =
      immediate != nullptr && !Gpu::is_borrowed() ? the_watch.load() : nullptr;
  if (!watch) return;
  if (context == immediate) {
    const ContextLock lock(context);
    watch->frame().add_work(work.exchange(0));
    action(*watch, watch->frame());
  } else if (DepthTrack* track = deferred_track_of(context)) {
    action(*watch, *track);
  }
} catch (const std::exception&) {
  return;  // the present will find no copy, and say so
}

void unbind(Context* context) {
  tell_watch(context, [](DepthWatch&, DepthTrack& track) { track.bind(nullptr, false); });
}

template <class... Rest>
void draw(void (*original)(Context*, UINT, Rest...), Context* context, UINT vertices, Rest... rest) {
  count(context, vertices);
  original(context, vertices, rest...);
}

template <class... Rest>
void draw_instances(void (*original)(Context*, UINT, UINT, Rest...), Context* context, UINT vertices,
                    UINT instances, Rest... rest) {
  count(context, std::uint64_t{vertices} * instances);
  original(context, vertices, instances, rest...);
}

void draw_indirect(void (*original)(Context*, ID3D11Buffer*, UINT), Context* context, ID3D11Buffer* buffer,
                   UINT offset) {
  count(context, hosts::unknown_vertices);
  original(context, buffer, offset);
}

template <class... Rest>
void set_targets(void (*original)(Context*, UINT, ID3D11RenderTargetView* const*, ID3D11DepthStencilView*,
                                  Rest...),
                 Context* context, UINT colours, ID3D11RenderTargetView* const* colour,
                 ID3D11DepthStencilView* depth, Rest... rest) {
  if (colours != D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL) {
    tell_watch(context, [&](DepthWatch&, DepthTrack& track) {
      track.bind(depth, colours > 0 && colour != nullptr && colour[0] != nullptr);
    });
  }
  original(context, colours, colour, depth, rest...);
}

void set_viewports(void (*original)(Context*, UINT, const D3D11_VIEWPORT*), Context* context, UINT viewports,
                   const D3D11_VIEWPORT* first) {
  if (viewports > 0 && first != nullptr)
    tell_watch(context, [&](DepthWatch&, DepthTrack& track) { track.set_viewport(*first); });
  original(context, viewports, first);
}

void clear_depth(void (*original)(Context*, ID3D11DepthStencilView*, UINT, FLOAT, UINT8), Context* context,
                 ID3D11DepthStencilView* depth, UINT parts, FLOAT value, UINT8 stencil) {
  if ((parts & D3D11_CLEAR_DEPTH) != 0)
    tell_watch(context, [&](DepthWatch& watch, DepthTrack& track) {
      watch.before_clear(context, track, depth, value);
    });
  original(context, depth, parts, value, stencil);
}

void clear_state(void (*original)(Context*), Context* context) {
  unbind(context);
  original(context);
}

void execute_list(void (*original)(Context*, ID3D11CommandList*, BOOL), Context* context,
                  ID3D11CommandList* list, BOOL keeps_bindings) {
  const windows::Outermost outermost(list_depth);
  if (outermost) {
    tell_watch(context, [&](DepthWatch& watch, DepthTrack& track) {
      if (const DepthTrack* drawn = track_of(list)) watch.before_list(context, track, *drawn);
    });
  }
  original(context, list, keeps_bindings);
  if (keeps_bindings == FALSE) unbind(context);
}

HMODULE system_runtime() {
  static const HMODULE module = GetModuleHandleW((windows::system_folder() / "d3d11.dll").c_str());
  return module;
}

// Windows rewrites this table as the context's state changes, so it is looked at for every frame and list.
void hook(Context* context) {
  using windows::hook_method;
  const HMODULE runtime = system_runtime();
  hook_method<draw<UINT, INT>>(context, 12, "ID3D11DeviceContext::DrawIndexed", runtime);
  hook_method<draw<UINT>>(context, 13, "ID3D11DeviceContext::Draw", runtime);
  hook_method<draw_instances<UINT, INT, UINT>>(context, 20, "ID3D11DeviceContext::DrawIndexedInstanced",
                                               runtime);
  hook_method<draw_instances<UINT, UINT>>(context, 21, "ID3D11DeviceContext::DrawInstanced", runtime);
  hook_method<set_targets<>>(context, 33, "ID3D11DeviceContext::OMSetRenderTargets", runtime);
  hook_method<set_targets<UINT, UINT, const void*, const UINT*>>(
      context, 34, "ID3D11DeviceContext::OMSetRenderTargetsAndUnorderedAccessViews", runtime);
  hook_method<draw_indirect>(context, 39, "ID3D11DeviceContext::DrawIndexedInstancedIndirect", runtime);
  hook_method<draw_indirect>(context, 40, "ID3D11DeviceContext::DrawInstancedIndirect", runtime);
  hook_method<set_viewports>(context, 44, "ID3D11DeviceContext::RSSetViewports", runtime);
  hook_method<clear_depth>(context, 53, "ID3D11DeviceContext::ClearDepthStencilView", runtime);
  hook_method<execute_list>(context, 58, "ID3D11DeviceContext::ExecuteCommandList", runtime);
  hook_method<clear_state>(context, 110, "ID3D11DeviceContext::ClearState", runtime);
}

// A context that was made before depth was wanted gets its other hooks here, on its own thread.
HRESULT finish_list(HRESULT (*original)(Context*, BOOL, ID3D11CommandList**), Context* context,
                    BOOL keeps_bindings, ID3D11CommandList** list) {
  const windows::Outermost outermost(list_depth);
  const HRESULT result = original(context, keeps_bindings, list);
  try {
    if (outermost)
      finish_track(context, SUCCEEDED(result) && list != nullptr ? *list : nullptr, keeps_bindings != FALSE);
    if (watched != nullptr) hook(context);
  } catch (const std::exception&) {
    return result;  // out of memory: the list's depth is not seen
  }
  return result;
}

void hook_new_context(Context* deferred) {
  windows::hook_method<finish_list>(deferred, 114, "ID3D11DeviceContext::FinishCommandList",
                                    system_runtime());
  if (watched != nullptr) hook(deferred);
}

// Each version of the context starts with the methods of the first.
HRESULT create_deferred(HRESULT (*original)(IUnknown*, UINT, Context**), IUnknown* device, UINT flags,
                        Context** made) {
  const HRESULT result = original(device, flags, made);
  if (SUCCEEDED(result) && made != nullptr && *made != nullptr) hook_new_context(*made);
  return result;
}

template <class Device>
void hook_creation(ID3D11Device* device, int slot, const char* name) {
  if (ComPtr<Device> version; SUCCEEDED(device->QueryInterface(IID_PPV_ARGS(&version))))
    windows::hook_method<create_deferred>(version.Get(), slot, name);
}

}  // namespace

void follow_deferred_contexts(ID3D11Device* device) {
  hook_creation<ID3D11Device>(device, 27, "ID3D11Device::CreateDeferredContext");
  hook_creation<ID3D11Device1>(device, 44, "ID3D11Device1::CreateDeferredContext1");
  hook_creation<ID3D11Device2>(device, 51, "ID3D11Device2::CreateDeferredContext2");
  hook_creation<ID3D11Device3>(device, 62, "ID3D11Device3::CreateDeferredContext3");
}

DepthWatch::Found find_depth(const Gpu& gpu, Size picture, const hosts::Settings& settings) {
  Context* context = gpu.context.Get();
  const ContextLock lock(context);
  if (watched != context) {
    the_watch = std::make_shared<DepthWatch>(gpu);
    watched = context;
    // For a plug-in that came after the game's contexts: where all share a table, one of our own leads to it.
    follow_deferred_contexts(gpu.device.Get());
    ComPtr<Context> deferred;
    gpu.device->CreateDeferredContext(0, &deferred);
  }
  hook(context);
  const std::shared_ptr<DepthWatch> watch = the_watch.load();
  watch->frame().add_work(work.exchange(0));
  return watch->end_frame(picture, settings);
}

void stop_finding_depth() {
  watched = nullptr;
  the_watch = std::shared_ptr<DepthWatch>();
}

void forget_own_draws() { work = 0; }

}  // namespace relume::d3d11
