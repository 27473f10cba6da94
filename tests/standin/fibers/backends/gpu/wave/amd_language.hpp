#pragma once

// Takes the place of the header of this name when the kernels are compiled for the CPU.
#include "standin/fibers/lanes.hpp"
#include "standin/fibers/registry.hpp"
// After the primitives that it is made of.
#include "standin/emulation/builtins.hpp"
#include "standin/fibers/packed_halves.hpp"

#define RELUME_DEVICE __attribute__((always_inline)) inline

#define RELUME_TEXT_OF(word) #word
#define RELUME_EXPANDED_TEXT_OF(word) RELUME_TEXT_OF(word)

#define RELUME_KERNEL(name, threads, Arguments)                                         \
  static void name##_body(Arguments arguments);                                         \
  static const bool name##_registered = relume::emulation::register_kernel(             \
      {RELUME_EXPANDED_TEXT_OF(RELUME_FAMILY), #name, sizeof(Arguments),                \
       [](const void* given) { name##_body(*static_cast<const Arguments*>(given)); }}); \
  static void name##_body(const Arguments arguments)

namespace relume::gpu::wave {

template <class Memory>
Memory& shared() {
  return *static_cast<Memory*>(emulation::shared_memory(sizeof(Memory)));
}

template <class Value>
RELUME_DEVICE void hide(Value& /*value*/) {}

RELUME_DEVICE std::uint8_t* hidden_address(const void* common) {
  return static_cast<std::uint8_t*>(const_cast<void*>(common));
}

}  // namespace relume::gpu::wave
