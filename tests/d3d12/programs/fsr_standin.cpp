// Has the exports of every FSR library. The game knows which layout it sent, so it reads the description and
// does the work in a callback.
namespace {
void (*upscale)(const void* description) = nullptr;
}

#define RELUME_EXPORT extern "C" __declspec(dllexport)
#define RELUME_FSR(create, dispatch, destroy)                                                     \
  RELUME_EXPORT int create(void** context, void*) { return *context = context, 0; } /* NOLINT */  \
  RELUME_EXPORT int dispatch(void**, const void* description) { return upscale(description), 0; } \
  RELUME_EXPORT int destroy(void**) { return 0; }

RELUME_EXPORT void standin_set_upscaler(void (*callback)(const void*)) { upscale = callback; }

RELUME_FSR(ffxCreateContext, ffxDispatch, ffxDestroyContext)
RELUME_FSR(ffxFsr3UpscalerContextCreate, ffxFsr3UpscalerContextDispatch, ffxFsr3UpscalerContextDestroy)
RELUME_FSR(ffxFsr3ContextCreate, ffxFsr3ContextDispatchUpscale, ffxFsr3ContextDestroy)
RELUME_FSR(ffxFsr2ContextCreate, ffxFsr2ContextDispatch, ffxFsr2ContextDestroy)
