#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "standin/machine.hpp"

namespace relume::standin {
namespace {

constexpr int version = 70260201;

Counters counters{};
thread_local int current = 0;

std::string architecture_of(int device) {
  const std::vector<std::string> all = architectures();
  require(device >= 0 && device < std::ssize(all), invalid_device);
  return all[device];
}

template <class Field>
void put(void* structure, std::size_t offset, const Field& field) {
  std::memcpy(static_cast<char*>(structure) + offset, &field, sizeof field);
}

void put_text(void* structure, std::size_t offset, const std::string& text) {
  std::memcpy(static_cast<char*>(structure) + offset, text.c_str(), text.size() + 1);
}

}  // namespace

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool plays_fault(std::string_view fault) { return setting("HIP_STANDIN_FAULT") == fault; }

std::vector<std::string> architectures() {
  std::istringstream list(setting("HIP_STANDIN_ARCH"));
  std::vector<std::string> names;
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

int current_device() { return current; }

void require_current(int device) {
  require(device == current, invalid_handle, "a handle of another device than this thread's current one");
}

void count(std::int64_t Counters::* counter, std::int64_t change) {
  std::atomic_ref(counters.*counter) += change;
}

RELUME_HIP_ENTRY const Counters* hip_standin_counters() { return &counters; }

RELUME_HIP_ENTRY abi::Status hipInit(unsigned flags) {
  if (flags != 0) return invalid_value;
  counters.survives_faults = std::getenv("HIP_SKIP_ABORT_ON_GPU_ERROR") != nullptr;
  return architectures().empty() ? abi::no_device : abi::success;
}

RELUME_HIP_ENTRY abi::Status hipDriverGetVersion(int* result) {
  return answer([&] { *result = version; });
}

RELUME_HIP_ENTRY abi::Status hipRuntimeGetVersion(int* result) { return hipDriverGetVersion(result); }

RELUME_HIP_ENTRY abi::Status hipGetDeviceCount(int* result) {
  *result = static_cast<int>(architectures().size());
  return *result == 0 ? abi::no_device : abi::success;
}

RELUME_HIP_ENTRY abi::Status hipGetDevice(int* device) {
  return answer([&] { *device = current; });
}

RELUME_HIP_ENTRY abi::Status hipSetDevice(int device) {
  return answer([&] {
    architecture_of(device);
    current = device;
  });
}

RELUME_HIP_ENTRY abi::Status hipDeviceGetPCIBusId(char* text, int length, int device) {
  return answer([&] { std::snprintf(text, length, "0000:%02X:00.0", 0xA + device); });
}

// By the offsets of AMD's header, so that our own declaration of the struct is put to the test.
RELUME_HIP_ENTRY abi::Status hipGetDevicePropertiesR0600(void* properties, int device) {
  return answer([&] {
    const std::string architecture = architecture_of(device);
    const bool integrated =
        architecture == "gfx1036" || architecture == "gfx1103" || architecture.starts_with("gfx115");
    std::memset(properties, 0, 1472);
    put_text(properties, 0, fmt::format("Stand-in for a Radeon {}", architecture));
    put(properties, 256, device + 1);             // uuid
    put(properties, 272, device + 1);             // luid
    put(properties, 288, std::size_t{16} << 30);  // totalGlobalMem
    put(properties, 308, 32);                     // warpSize
    put(properties, 388, integrated ? 6 : 32);    // multiProcessorCount
    put(properties, 396, integrated ? 1 : 0);
    put_text(properties, 1160, architecture + ":xnack-");
  });
}

RELUME_HIP_ENTRY const char* hipGetErrorString(abi::Status status) {
  switch (status) {
    case invalid_value: return "invalid argument";
    case abi::out_of_memory: return "out of memory";
    case abi::no_device: return "no device";
    case invalid_device: return "invalid device";
    case invalid_image: return "invalid code object";
    case no_binary_for_gpu: return "no code for this device";
    case invalid_handle: return "invalid handle";
    case not_found: return "symbol not found";
    case illegal_address: return "illegal memory access";
    case launch_failure: return "launch failure";
    default: return "unknown error";
  }
}

}  // namespace relume::standin
