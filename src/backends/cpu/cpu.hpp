#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plan/device.hpp"

// The fast arithmetic of docs/network.md in SIMD, on as many threads as OpenMP offers when a model is loaded.
// Results depend on the instruction set, but not on the number of threads.
namespace relume {

// Those of "AMX", "AVX512-BF16", "AVX512", "AVX2" and "baseline" that this processor runs, the fastest first.
std::vector<std::string> cpu_instruction_sets();

DeviceInfo cpu_device_info();

// With no name, the fastest. Fails with Fault::no_device if the processor lacks the instruction set.
std::shared_ptr<Device> make_cpu_device(std::string_view instruction_set = {});

}  // namespace relume
