#pragma once

#include <cstdio>
#include <exception>
#include <string>

#include "backends/gpu/runtime/abi.hpp"

#define RELUME_HIP_ENTRY extern "C" __attribute__((visibility("default")))

namespace relume::standin {

namespace abi = gpu::abi;

inline constexpr abi::Status invalid_value = 1;
inline constexpr abi::Status invalid_device = 101;
inline constexpr abi::Status invalid_image = 200;
inline constexpr abi::Status no_binary_for_gpu = 209;
inline constexpr abi::Status invalid_handle = 400;
inline constexpr abi::Status not_found = 500;
inline constexpr abi::Status illegal_address = 700;
inline constexpr abi::Status launch_failure = 719;

struct Refusal {
  abi::Status status;
};

// A misuse is explained on stderr, which the real runtime would not do.
inline void require(bool condition, abi::Status status, const std::string& explanation = {}) {
  if (condition) return;
  if (!explanation.empty()) std::fprintf(stderr, "HIP stand-in: %s\n", explanation.c_str());
  throw Refusal{status};
}

// Turns the body of an entry point into its status.
template <class Body>
abi::Status answer(const Body& body) noexcept {
  try {
    body();
    return abi::success;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "HIP stand-in: %s\n", error.what());
    return invalid_value;
  }
}

}  // namespace relume::standin
