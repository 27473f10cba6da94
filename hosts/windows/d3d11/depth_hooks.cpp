#include "windows/d3d11/depth_hooks.hpp"

#include <atomic>

#include "windows/inject/hook.hpp"
#include "windows/inject/modules.hpp"

namespace relume::d3d11 {
namespace {

using Context = ID3D11DeviceContext;

std::atomic<const Context*> watched = nullptr;
std::atomic<std::uint64_t> work = 0;  // one thread at a time draws, so it needs no locked addition
auto& the_watch = *new std::atomic<std::shared_ptr<DepthWatch>>;  // never destroyed, like the session

void count(const Context* context, std::uint64_t vertices) {
  constexpr auto relaxed = std::memory_order_relaxed;
  if (context == watched.load(relaxed)) work.store(work.load(relaxed) + hosts::work_of(vertices), relaxed);
}

template <class Action>
void tell_watch(Context* context, Action action) noexcept try {
  const std::shared_ptr<DepthWatch> watch =
      context == watched && !Gpu::is_borrowed() ? the_watch.load() : nullptr;
  if (!watch) return;
  const ContextLock lock(context);
  action(*watch, work.exchange(0));
} catch (const std::exception&) {
  return;  // the present will find no copy, and say so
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
    tell_watch(context, [&](DepthWatch& watch, std::uint64_t drawn) {
      watch.bind(depth, colours > 0 && colour != nullptr && colour[0] != nullptr, drawn);
    });
  }
  original(context, colours, colour, depth, rest...);
}

void set_viewports(void (*original)(Context*, UINT, const D3D11_VIEWPORT*), Context* context, UINT viewports,
                   const D3D11_VIEWPORT* first) {
  if (viewports > 0 && first != nullptr)
    tell_watch(context, [&](DepthWatch& watch, std::uint64_t drawn) { watch.set_viewport(*first, drawn); });
  original(context, viewports, first);
}

void clear_depth(void (*original)(Context*, ID3D11DepthStencilView*, UINT, FLOAT, UINT8), Context* context,
                 ID3D11DepthStencilView* depth, UINT parts, FLOAT value, UINT8 stencil) {
  if ((parts & D3D11_CLEAR_DEPTH) != 0)
    tell_watch(context,
               [&](DepthWatch& watch, std::uint64_t drawn) { watch.before_clear(depth, value, drawn); });
  original(context, depth, parts, value, stencil);
}

void clear_state(void (*original)(Context*), Context* context) {
  tell_watch(context, [](DepthWatch& watch, std::uint64_t drawn) { watch.bind(nullptr, false, drawn); });
  original(context);
}

// Windows rewrites this table as the context's state changes, so it is looked at every frame.
void hook(Context* context) {
  using windows::hook_method;
  static const HMODULE runtime = GetModuleHandleW((windows::system_folder() / "d3d11.dll").c_str());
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
  hook_method<clear_state>(context, 110, "ID3D11DeviceContext::ClearState", runtime);
}

}  // namespace

DepthWatch::Found find_depth(const Gpu& gpu, Size picture, const hosts::Settings& settings) {
  Context* context = gpu.context.Get();
  const ContextLock lock(context);
  if (watched != context) {
    the_watch = std::make_shared<DepthWatch>(gpu);
    watched = context;
  }
  hook(context);
  return the_watch.load()->end_frame(picture, settings, work.exchange(0));
}

void stop_finding_depth() {
  watched = nullptr;
  the_watch = std::shared_ptr<DepthWatch>();
}

void forget_own_draws() { work = 0; }

}  // namespace relume::d3d11
