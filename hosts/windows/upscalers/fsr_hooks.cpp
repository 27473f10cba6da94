#include "windows/inject/hooks.hpp"
#include "windows/inject/patch.hpp"
#include "windows/session.hpp"

namespace relume::d3d12 {
namespace {

thread_local int depth = 0;

// In ffx-api the context is the value that the first argument points to; elsewhere it is the pointer.
const void* context_key(FsrInterface from, void* context) {
  return from == FsrInterface::ffx_api && context != nullptr ? *static_cast<void**>(context) : context;
}

template <FsrInterface from>
long create(void* context, void* description, void* third, void* original) {
  const Outermost outermost(depth);
  const long status = call_original(original, context, description, third);
  if (outermost && status == 0 && description != nullptr) {
    in_session(
        [&](Session& session) { session.context_created(from, context_key(from, context), description); });
  }
  return status;
}

template <FsrInterface from>
long dispatch(void* context, void* description, void* third, void* original) {
  const Outermost outermost(depth);
  Session::Step afterwards;
  if (outermost && description != nullptr) {
    in_session([&](Session& session) {
      afterwards = session.dispatch(from, context_key(from, context), description);
    });
  }
  // Outside the session's lock: frame generation presents from inside FSR's own locks.
  const long status = call_original(original, context, description, third);
  if (afterwards) in_session([&](Session&) { afterwards(status == 0); });
  return status;
}

template <FsrInterface from>
void hook_pair(HMODULE module, const char* create_name, const char* dispatch_name) {
  hook_export(module, create_name, create<from>);
  hook_export(module, dispatch_name, dispatch<from>);
}

}  // namespace

// By export and not by file name: games rename these libraries, or export the functions themselves.
void hook_fsr_exports(HMODULE module) {
  using enum FsrInterface;
  hook_pair<ffx_api>(module, "ffxCreateContext", "ffxDispatch");
  hook_pair<fsr3_upscaler>(module, "ffxFsr3UpscalerContextCreate", "ffxFsr3UpscalerContextDispatch");
  hook_pair<fsr3_wrapper>(module, "ffxFsr3ContextCreate", "ffxFsr3ContextDispatchUpscale");
  hook_pair<fsr2>(module, "ffxFsr2ContextCreate", "ffxFsr2ContextDispatch");
}

}  // namespace relume::d3d12
