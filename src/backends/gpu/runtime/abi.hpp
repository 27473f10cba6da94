#pragma once

#include <cstddef>
#include <cstdint>

// The few types and constants of the CUDA and HIP driver interfaces that we use, so that no SDK is needed.
// Outside the two inner namespaces, both drivers agree on every layout and value.
namespace relume::gpu::abi {

using Status = int;
inline constexpr Status success = 0;
inline constexpr Status out_of_memory = 2;
inline constexpr Status no_device = 100;
inline constexpr Status not_ready = 600;

using Module = struct OpaqueModule*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using ImportedMemory = struct OpaqueMemory*;
using ImportedSemaphore = struct OpaqueSemaphore*;

inline constexpr unsigned non_blocking_stream = 1;
inline constexpr unsigned sleeping_untimed_event = 3;
inline constexpr unsigned portable_mapped_host_memory = 3;
inline constexpr unsigned dedicated_memory = 1;

enum class MemoryType : int { opaque_fd = 1, opaque_win32 = 2, d3d12_heap = 4, d3d12_resource = 5 };
enum class SemaphoreType : int {
  d3d12_fence = 4,
  timeline_fd = 9,
  timeline_win32 = 10,
};

struct SystemHandle {
  std::intptr_t value;  // a Win32 handle, or a file descriptor in its low half
  const void* name;
};

struct MemoryDescription {
  MemoryType type;
  SystemHandle handle;
  std::uint64_t bytes;
  unsigned flags;
  unsigned reserved[16];
};

struct BufferDescription {
  std::uint64_t offset;
  std::uint64_t bytes;
  unsigned flags;
  unsigned reserved[16];
};

struct SemaphoreDescription {
  SemaphoreType type;
  SystemHandle handle;
  unsigned flags;
  unsigned reserved[16];
};

// Of a wait or a signal.
struct SemaphoreParameters {
  std::uint64_t value;
  unsigned other_kinds[16];
  unsigned flags;
  unsigned reserved[16];
};

namespace cuda {

using Context = struct OpaqueContext*;
using Graph = struct OpaqueGraph*;
using ExecutableGraph = struct OpaqueExecutableGraph*;

enum class DeviceAttribute : int { multiprocessors = 16, integrated = 18, major = 75, minor = 76 };
inline constexpr int largest_dynamic_shared_bytes = 8;  // an attribute of a function
inline constexpr int capture_on_this_thread = 1;
// Attributes of a launch.
inline constexpr int cluster_dimension = 4;
inline constexpr int programmatic_stream_serialization = 6;

struct UpdateResult {
  int cause;
  void* nodes[2];
};

struct LaunchAttribute {
  int id;
  alignas(8) int value[16];
};

struct LaunchConfiguration {
  unsigned groups[3];
  unsigned threads[3];
  unsigned shared_bytes;
  Stream stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

}  // namespace cuda

namespace hip {

// Keys in a launch's list of extras.
inline constexpr std::uintptr_t argument_buffer = 1;
inline constexpr std::uintptr_t argument_bytes = 2;
inline constexpr std::uintptr_t end_of_extras = 3;

// hipDeviceProp_tR0600, which HIP 6 and 7 share.
struct DeviceProperties {
  char name[256];
  std::uint8_t uuid[16];
  std::uint8_t luid[8];  // zero except on Windows
  unsigned luid_node_mask;
  std::size_t memory_bytes;
  std::byte unused_limits[12];
  int wave_size;
  std::byte unused_sizes[76];
  int multiprocessors;
  int has_watchdog;
  int integrated;
  std::byte unused_features[760];
  char architecture[256];  // "gfx1100:xnack-"
  std::byte unused_tail[56];
};

}  // namespace hip

}  // namespace relume::gpu::abi
