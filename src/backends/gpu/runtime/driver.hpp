#pragma once

#include <string>
#include <string_view>

#include "backends/gpu/runtime/calls.hpp"
#include "backends/gpu/runtime/libraries.hpp"
#include "base/error.hpp"
#include "plan/device.hpp"

namespace relume::gpu {

// One table of calls, filled from the CUDA or the HIP library.
struct Driver : abi::CommonCalls {
  // Fails with Fault::no_device if the library lacks a symbol.
  Driver(Api api, const Library& library);

  [[nodiscard]] bool is_cuda() const { return api == Api::cuda; }
  [[nodiscard]] const char* name() const { return is_cuda() ? "CUDA" : "HIP"; }

  // "out of memory (HIP error 2)"
  [[nodiscard]] std::string describe(abi::Status status) const;

  Api api;
  abi::CudaCalls cuda;  // one of these two is filled
  abi::HipCalls hip;
};

// Loads and starts the system's driver on first use. Fails with Fault::no_device and the reason.
const Driver& system_driver(Api api);

}  // namespace relume::gpu
