#include "backends/gpu/runtime/driver.hpp"

#include <vector>

namespace relume::gpu {
namespace {

// Newest first.
std::vector<std::string> library_names(Backend backend) {
#ifdef _WIN32
  if (backend == Backend::cuda) return {"nvcuda.dll"};
  return {"amdhip64_7.dll", "amdhip64_6.dll"};
#else
  if (backend == Backend::cuda) return {"libcuda.so.1"};
  // AMD's own packages do not always put their folder on the loader's path.
  return {"libamdhip64.so.7", "libamdhip64.so.6", "/opt/rocm/lib/libamdhip64.so.7",
          "/opt/rocm/lib/libamdhip64.so.6"};
#endif
}

Library open_library(Backend backend) {
  std::string first_reason;
  for (const std::string& name : library_names(backend)) {
    std::string reason;
    if (auto library = Library::open(name, reason)) return *library;
    if (first_reason.empty()) first_reason = reason;
  }
  fail(Fault::no_device, "no {} library: {}", backend == Backend::cuda ? "CUDA driver" : "HIP runtime",
       printable(first_reason));
}

Driver start_driver(Backend backend) {
  const Driver driver(backend, open_library(backend));
  const abi::Status status = driver.initialize(0);
  if (status == abi::no_device) fail(Fault::no_device, "{} reports no device", driver.name());
  if (status != abi::success) {
    fail(Fault::no_device, "{} does not start: {}", driver.name(), driver.describe(status));
  }
  return driver;
}

}  // namespace

Driver::Driver(Backend backend, const Library& library) : backend(backend) {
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

const Driver& system_driver(Backend backend) {
  // A start that fails is tried again by the next call.
  if (backend == Backend::cuda) {
    static const Driver cuda = start_driver(Backend::cuda);
    return cuda;
  }
  static const Driver hip = start_driver(Backend::hip);
  return hip;
}

}  // namespace relume::gpu
