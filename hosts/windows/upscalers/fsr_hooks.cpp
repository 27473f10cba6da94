#include "windows/upscalers/fsr_hooks.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/files.hpp"
#include "common/dlssnr_on_amd_lines.hpp"
#include "windows/inject/hook.hpp"
#include "windows/inject/image.hpp"
#include "windows/inject/modules.hpp"
#include "windows/session.hpp"
#include "windows/upscalers/fsr_calls.hpp"

namespace relume::windows {
namespace {

using enum FsrInterface;

struct Exports {
  const char* create;
  const char* dispatch;
  const char* destroy;
};
// In the order of FsrInterface.
constexpr Exports exports[] = {
    {"ffxCreateContext", "ffxDispatch", "ffxDestroyContext"},
    {"ffxFsr3UpscalerContextCreate", "ffxFsr3UpscalerContextDispatch", "ffxFsr3UpscalerContextDestroy"},
    {"ffxFsr3ContextCreate", "ffxFsr3ContextDispatchUpscale", "ffxFsr3ContextDestroy"},
    {"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", "ffxFsr2ContextDestroy"}};

thread_local int depth = 0;
auto& contexts = *new std::map<const void*, FsrContext>;  // under the session's lock, and as lasting

// OptiScaler takes the game's call, and may make one of its own to AMD's library. That one has corrected
// states, and for a Direct3D 11 game it has Direct3D 12's textures. Whether it will come is known from the
// last frame.
std::atomic<bool> inner_call_follows = false;
thread_local bool has_inner_call = false, is_taken = false;

bool is_beside_optiscaler() {
  std::error_code ignored;
  static const bool is_there = exists(program_file().replace_filename("OptiScaler.ini"), ignored);
  return is_there;
}

// In ffx-api the context is the value that the first argument points to; elsewhere it is the pointer.
const void* context_key(FsrInterface from, void* context) {
  return from == ffx_api && context != nullptr ? *static_cast<void**>(context) : context;
}

template <FsrInterface from, class... Rest>
int create(int (*original)(void*, const void*, Rest...), void* context, const void* description,
           Rest... rest) {
  const Outermost outermost(depth);
  const int status = original(context, description, rest...);
  if ((!outermost && !is_beside_optiscaler()) || status != 0 || description == nullptr) return status;
  in_session([&](Session& session) {
    const std::optional<FsrContext> made = read_context(from, description);
    if (!made) return;
    contexts[context_key(from, context)] = *made;
    session.end_context(context_key(from, context));
    session.log().once(hosts::lines::fsr_context, made->flags, made->has(FsrContext::inverted_depth),
                       made->has(FsrContext::display_size_motion));
  });
  return status;
}

template <FsrInterface from, class... Rest>
int destroy(int (*original)(void*, Rest...), void* context, Rest... rest) {
  const Outermost outermost(depth);
  if (outermost || is_beside_optiscaler()) {
    in_running_session([&](Session& session) {
      contexts.erase(context_key(from, context));
      session.end_context(context_key(from, context));
    });
  }
  return original(context, rest...);
}

template <FsrInterface from>
int upscale(int (*original)(void*, const void*), void* context, const void* description) {
  UpscaleCall call;
  Session::Decision decision;
  std::vector<std::byte> changed;
  in_session([&](Session& session) {
    if (!session.settings()->use_fsr) return;
    if (from == ffx_api) session.log().once(hosts::lines::first_dispatch, ffx_upscale_type);
    const void* key = context_key(from, context);
    try {
      call = read_upscale(from, description, contexts.contains(key) ? &contexts.at(key) : nullptr);
    } catch (const Failure& failure) {
      return session.pass_on(failure.what());
    }
    call.context = key;
    is_taken = true;
    decision = session.before_upscale(call);
    if (decision.colour) changed = with_colour(from, description, *decision.colour);
  });
  // Outside the session's lock: frame generation presents from inside FSR's own locks.
  const int status = original(context, changed.empty() ? description : changed.data());
  if (decision.wants_output && status == 0)
    in_session([&](Session& session) { session.after_upscale(call); });
  return status;
}

template <FsrInterface from>
int dispatch(int (*original)(void*, const void*), void* context, const void* description) {
  const Outermost outermost(depth);
  if (description == nullptr || !is_upscale(from, description)) return original(context, description);
  if (!outermost) {
    const bool is_first = is_beside_optiscaler() && !std::exchange(has_inner_call, true);
    return is_first && !is_taken ? upscale<from>(original, context, description)
                                 : original(context, description);
  }
  has_inner_call = is_taken = false;
  const int status =
      inner_call_follows ? original(context, description) : upscale<from>(original, context, description);
  // Its pass then goes to the inner call's context.
  if (!inner_call_follows.exchange(has_inner_call) && has_inner_call)
    in_running_session([&](Session& session) { session.end_context(context_key(from, context)); });
  return status;
}

template <FsrInterface from, class... Allocator>
void hook_interface(HMODULE module) {
  const Exports& names = exports[static_cast<int>(from)];
  hook_export<create<from, Allocator...>>(module, names.create);
  hook_export<dispatch<from>>(module, names.dispatch);
  hook_export<destroy<from, Allocator...>>(module, names.destroy);
}

}  // namespace

// By export and not by file name: games rename these libraries.
void hook_fsr_exports(HMODULE module) {
  if (module == GetModuleHandleW(nullptr)) return;  // a program calls its own functions through no table
  hook_interface<ffx_api, const void*>(module);
  hook_interface<fsr3_upscaler>(module);
  hook_interface<fsr3_wrapper>(module);
  hook_interface<fsr2>(module);
}

std::string why_no_fsr_calls() {
  // Some programs export the names with C++'s decoration.
  const Image program(GetModuleHandleW(nullptr));
  const auto is_in_program = [&](const Exports& names) { return program.exports_name_with(names.dispatch); };
  if (!is_beside_optiscaler() && std::ranges::any_of(exports, is_in_program)) {
    return "FSR is built into the game's program, where relume cannot reach it. Run without FSR "
           "(BackBuffer=on)";
  }
  std::string loaded;
  for (const HMODULE module : loaded_modules()) {
    const std::string name = module_name(module);
    for (const char* start : {"amd_fidelityfx", "ffx_", "libxess", "nvngx_dlss"}) {
      if (name.starts_with(start)) loaded += (loaded.empty() ? "" : ", ") + name;
    }
  }
  const char* advice = is_beside_optiscaler()
                           ? "In OptiScaler.ini, set Dx12Upscaler=fsr31 (Dx11Upscaler=fsr31_12 for Direct3D "
                             "11), and turn any upscaler on in the game"
                           : "Turn FSR on in the game, or run without FSR (BackBuffer=on)";
  return fmt::format("no FSR call has been seen. {}. Upscaler libraries loaded: {}", advice,
                     loaded.empty() ? "none" : loaded);
}

}  // namespace relume::windows
