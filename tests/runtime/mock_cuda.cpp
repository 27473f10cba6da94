// A CUDA driver of version 12.8 with one Hopper card. Every other call succeeds and does nothing.
#include <cstring>

#include "backends/gpu/runtime/calls.hpp"

namespace {

int answer(const char* symbol, int* result, int which) {
  if (std::strcmp(symbol, "cuDriverGetVersion") == 0) *result = 12080;
  if (std::strcmp(symbol, "cuDeviceGetCount") == 0) *result = 1;
  if (std::strcmp(symbol, "cuDeviceGetAttribute") == 0) {
    *result = which == static_cast<int>(relume::gpu::abi::cuda::DeviceAttribute::major) ? 9 : 0;
  }
  return 0;
}

}  // namespace

#define MOCK(call, symbol, ...)                                                          \
  extern "C" __attribute__((visibility("default"))) int symbol(int* result, int which) { \
    return answer(#symbol, result, which);                                               \
  }
RELUME_COMMON_CALLS(MOCK)
RELUME_CUDA_CALLS(MOCK)
