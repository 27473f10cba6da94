#pragma once

#include <string>
#include <string_view>

#include "backends/gpu/runtime/calls.hpp"
#include "base/error.hpp"
#include "base/library.hpp"
#include "plan/device.hpp"

namespace relume::gpu {

// One table of calls, filled from the CUDA or the HIP library.
struct Driver : abi::CommonCalls {
  // Fails with Fault::no_device if the library lacks a symbol.
  Driver(Backend backend, const Library& library);

  [[nodiscard]] bool is_cuda() const { return backend == Backend::cuda; }
  [[nodiscard]] const char* name() const { return is_cuda() ? "CUDA" : "HIP"; }

  // "out of memory (HIP error 2)"
  [[nodiscard]] std::string describe(abi::Status status) const;

  Backend backend;
  abi::CudaCalls cuda;  // one of these two is filled
  abi::HipCalls hip;
};

// Loads and starts the system's driver on first use. Fails with Fault::no_device and the reason.
const Driver& system_driver(Backend backend);

}  // namespace relume::gpu
