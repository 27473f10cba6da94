#pragma once

#include "backends/gpu/runtime/abi.hpp"

// Every call that we make to a driver. The types are those of namespace relume::gpu::abi, and each call
// returns a Status.

// X(our name, CUDA's symbol, HIP's symbol, parameters)
#define RELUME_COMMON_CALLS(X)                                                                             \
  X(initialize, cuInit, hipInit, (unsigned flags))                                                         \
  X(get_driver_version, cuDriverGetVersion, hipDriverGetVersion, (int* version))                           \
  X(count_devices, cuDeviceGetCount, hipGetDeviceCount, (int* count))                                      \
  X(get_pci_address, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, (char* text, int length, int device))      \
  X(synchronize_device, cuCtxSynchronize, hipDeviceSynchronize, ())                                        \
  X(load_module, cuModuleLoadData, hipModuleLoadData, (Module*, const void* image))                        \
  X(unload_module, cuModuleUnload, hipModuleUnload, (Module))                                              \
  X(get_function, cuModuleGetFunction, hipModuleGetFunction, (void** function, Module, const char* name))  \
  X(allocate, cuMemAlloc_v2, hipMalloc, (void** address, std::size_t bytes))                               \
  X(free, cuMemFree_v2, hipFree, (void* address))                                                          \
  X(allocate_host, cuMemHostAlloc, hipHostMalloc, (void** address, std::size_t bytes, unsigned flags))     \
  X(free_host, cuMemFreeHost, hipHostFree, (void* address))                                                \
  X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void* to, const void* from, std::size_t, Stream))   \
  X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void* to, const void* from, std::size_t, Stream)) \
  X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (void* to, const void* from, std::size_t, Stream))     \
  X(fill, cuMemsetD8Async, hipMemsetD8Async, (void* to, unsigned char value, std::size_t, Stream))         \
  X(create_stream, cuStreamCreate, hipStreamCreateWithFlags, (Stream*, unsigned flags))                    \
  X(destroy_stream, cuStreamDestroy_v2, hipStreamDestroy, (Stream))                                        \
  X(query_stream, cuStreamQuery, hipStreamQuery, (Stream))                                                 \
  X(create_event, cuEventCreate, hipEventCreateWithFlags, (Event*, unsigned flags))                        \
  X(destroy_event, cuEventDestroy_v2, hipEventDestroy, (Event))                                            \
  X(record_event, cuEventRecord, hipEventRecord, (Event, Stream))                                          \
  X(query_event, cuEventQuery, hipEventQuery, (Event))                                                     \
  X(synchronize_event, cuEventSynchronize, hipEventSynchronize, (Event))                                   \
  X(time_between, cuEventElapsedTime, hipEventElapsedTime, (float* milliseconds, Event from, Event to))    \
  X(import_memory, cuImportExternalMemory, hipImportExternalMemory,                                        \
    (ImportedMemory*, const MemoryDescription*))                                                           \
  X(map_imported_memory, cuExternalMemoryGetMappedBuffer, hipExternalMemoryGetMappedBuffer,                \
    (void** address, ImportedMemory, const BufferDescription*))                                            \
  X(destroy_imported_memory, cuDestroyExternalMemory, hipDestroyExternalMemory, (ImportedMemory))          \
  X(import_semaphore, cuImportExternalSemaphore, hipImportExternalSemaphore,                               \
    (ImportedSemaphore*, const SemaphoreDescription*))                                                     \
  X(destroy_semaphore, cuDestroyExternalSemaphore, hipDestroyExternalSemaphore, (ImportedSemaphore))       \
  X(wait_semaphores, cuWaitExternalSemaphoresAsync, hipWaitExternalSemaphoresAsync,                        \
    (const ImportedSemaphore*, const SemaphoreParameters*, unsigned count, Stream))                        \
  X(signal_semaphores, cuSignalExternalSemaphoresAsync, hipSignalExternalSemaphoresAsync,                  \
    (const ImportedSemaphore*, const SemaphoreParameters*, unsigned count, Stream))

// X(our name, symbol, parameters)
#define RELUME_CUDA_CALLS(X)                                                                       \
  X(get_error_text, cuGetErrorString, (Status, const char** text))                                 \
  X(get_device, cuDeviceGet, (int* device, int index))                                             \
  X(get_name, cuDeviceGetName, (char* text, int length, int device))                               \
  X(get_attribute, cuDeviceGetAttribute, (int* value, cuda::DeviceAttribute, int device))          \
  X(get_memory_bytes, cuDeviceTotalMem_v2, (std::size_t*, int device))                             \
  X(get_uuid, cuDeviceGetUuid_v2, (void* uuid, int device))                                        \
  X(get_luid, cuDeviceGetLuid, (void* luid, unsigned* node_mask, int device))                      \
  X(retain_context, cuDevicePrimaryCtxRetain, (cuda::Context*, int device))                        \
  X(release_context, cuDevicePrimaryCtxRelease_v2, (int device))                                   \
  X(push_context, cuCtxPushCurrent_v2, (cuda::Context))                                            \
  X(pop_context, cuCtxPopCurrent_v2, (cuda::Context*))                                             \
  X(set_function_attribute, cuFuncSetAttribute, (void* function, int attribute, int value))        \
  X(launch, cuLaunchKernelEx,                                                                      \
    (const cuda::LaunchConfiguration*, void* function, void** arguments, void** extras))           \
  X(begin_capture, cuStreamBeginCapture_v2, (Stream, int mode))                                    \
  X(end_capture, cuStreamEndCapture, (Stream, cuda::Graph*))                                       \
  X(destroy_graph, cuGraphDestroy, (cuda::Graph))                                                  \
  X(instantiate_graph, cuGraphInstantiateWithFlags,                                                \
    (cuda::ExecutableGraph*, cuda::Graph, unsigned long long flags))                               \
  X(update_graph, cuGraphExecUpdate_v2, (cuda::ExecutableGraph, cuda::Graph, cuda::UpdateResult*)) \
  X(upload_graph, cuGraphUpload, (cuda::ExecutableGraph, Stream))                                  \
  X(launch_graph, cuGraphLaunch, (cuda::ExecutableGraph, Stream))                                  \
  X(destroy_executable_graph, cuGraphExecDestroy, (cuda::ExecutableGraph))

#define RELUME_HIP_CALLS(X)                                                                       \
  X(get_runtime_version, hipRuntimeGetVersion, (int* version))                                    \
  X(get_properties, hipGetDevicePropertiesR0600, (hip::DeviceProperties*, int device))            \
  X(get_current_device, hipGetDevice, (int* device))                                              \
  X(set_current_device, hipSetDevice, (int device))                                               \
  X(launch, hipModuleLaunchKernel,                                                                \
    (void* function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned threads_x, \
     unsigned threads_y, unsigned threads_z, unsigned shared_bytes, Stream, void** arguments,     \
     void** extras))

namespace relume::gpu::abi {

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarators
#define RELUME_DECLARE_CALL(name, symbol, parameters) Status(*name) parameters = nullptr;
#define RELUME_DECLARE_COMMON_CALL(name, cuda_symbol, hip_symbol, parameters) \
  RELUME_DECLARE_CALL(name, , parameters)
// NOLINTEND(bugprone-macro-parentheses)

struct CommonCalls {
  RELUME_COMMON_CALLS(RELUME_DECLARE_COMMON_CALL)
};

struct CudaCalls {
  RELUME_CUDA_CALLS(RELUME_DECLARE_CALL)
};

struct HipCalls {
  RELUME_HIP_CALLS(RELUME_DECLARE_CALL)
  const char* (*error_text)(Status) = nullptr;
};

#undef RELUME_DECLARE_COMMON_CALL
#undef RELUME_DECLARE_CALL

}  // namespace relume::gpu::abi
