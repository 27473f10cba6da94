// Has the exports of every FSR library. The game knows which layout it sent, so it does the work in a
// callback.
namespace {
void (*upscale)() = nullptr;
}

#define RELUME_EXPORT extern "C" __declspec(dllexport)
#define RELUME_FSR_PAIR(create, dispatch)                                                        \
  RELUME_EXPORT int create(void** context, void*) { return *context = context, 0; } /* NOLINT */ \
  RELUME_EXPORT int dispatch(void**, void*) { return upscale(), 0; }

RELUME_EXPORT void standin_set_upscaler(void (*callback)()) { upscale = callback; }

RELUME_FSR_PAIR(ffxCreateContext, ffxDispatch)
RELUME_FSR_PAIR(ffxFsr3UpscalerContextCreate, ffxFsr3UpscalerContextDispatch)
RELUME_FSR_PAIR(ffxFsr3ContextCreate, ffxFsr3ContextDispatchUpscale)
RELUME_FSR_PAIR(ffxFsr2ContextCreate, ffxFsr2ContextDispatch)
