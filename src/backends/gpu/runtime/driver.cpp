#include "backends/gpu/runtime/driver.hpp"

#ifndef _WIN32
#include <unistd.h>

#include <cerrno>
#endif

namespace relume::gpu {
namespace {

// ROCm reaches every GPU through this node, and finds none without it.
std::string node_problem([[maybe_unused]] const Driver& driver) {
#ifndef _WIN32
  if (!driver.is_cuda() && access("/dev/kfd", R_OK | W_OK) != 0) {
    return errno == ENOENT ? "; there is no /dev/kfd, which the amdgpu driver makes"
                           : "; /dev/kfd is closed to this user, who must join the group render";
  }
#endif
  return "";
}

Driver start_driver(Api api) {
  const Driver driver(api, open_library(api));
  const abi::Status status = driver.initialize(0);
  if (status == abi::no_device)
    fail(Fault::no_device, "{} reports no device{}", driver.name(), node_problem(driver));
  if (status != abi::success) {
    fail(Fault::no_device, "{} does not start: {}{}", driver.name(), driver.describe(status),
         node_problem(driver));
  }
  return driver;
}

}  // namespace

Driver::Driver(Api api, const Library& library) : api(api) {
  const auto resolve = [&]<class Call>(Call& call, const char* symbol) {
    call = reinterpret_cast<Call>(library.find(symbol));
    if (call == nullptr) fail(Fault::no_device, "the {} library is too old: it lacks {}", name(), symbol);
  };
#define RELUME_RESOLVE_COMMON(call, cuda_symbol, hip_symbol, parameters) \
  resolve(call, is_cuda() ? #cuda_symbol : #hip_symbol);
#define RELUME_RESOLVE_CUDA(call, symbol, parameters) resolve(cuda.call, #symbol);
#define RELUME_RESOLVE_HIP(call, symbol, parameters) resolve(hip.call, #symbol);
  RELUME_COMMON_CALLS(RELUME_RESOLVE_COMMON)
  if (is_cuda()) {
    RELUME_CUDA_CALLS(RELUME_RESOLVE_CUDA)
  } else {
    RELUME_HIP_CALLS(RELUME_RESOLVE_HIP)
    resolve(hip.error_text, "hipGetErrorString");
  }
}

std::string Driver::describe(abi::Status status) const {
  const char* text = nullptr;
  if (is_cuda()) {
    cuda.get_error_text(status, &text);
  } else {
    text = hip.error_text(status);
  }
  return fmt::format("{} ({} error {})", text != nullptr ? text : "unknown failure", name(), status);
}

const Driver& system_driver(Api api) {
  // A start that fails is tried again by the next call.
  if (api == Api::cuda) {
    static const Driver cuda = start_driver(Api::cuda);
    return cuda;
  }
  static const Driver hip = start_driver(Api::hip);
  return hip;
}

}  // namespace relume::gpu
