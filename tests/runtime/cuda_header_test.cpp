// Our declarations of the CUDA driver against NVIDIA's own header.
#include <cuda.h>
#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>
#include <type_traits>

#include "backends/gpu/runtime/calls.hpp"

namespace relume::gpu::abi {
namespace {

#define EXPECT_SAME_FIELD(Ours, our_field, Theirs, their_field) \
  EXPECT_EQ(offsetof(Ours, our_field), offsetof(Theirs, their_field)) << #our_field

TEST(CudaHeader, StructsAgree) {
  EXPECT_EQ(sizeof(MemoryDescription), sizeof(CUDA_EXTERNAL_MEMORY_HANDLE_DESC));
  EXPECT_SAME_FIELD(MemoryDescription, handle, CUDA_EXTERNAL_MEMORY_HANDLE_DESC, handle);
  EXPECT_SAME_FIELD(MemoryDescription, bytes, CUDA_EXTERNAL_MEMORY_HANDLE_DESC, size);
  EXPECT_SAME_FIELD(MemoryDescription, flags, CUDA_EXTERNAL_MEMORY_HANDLE_DESC, flags);
  EXPECT_EQ(sizeof(BufferDescription), sizeof(CUDA_EXTERNAL_MEMORY_BUFFER_DESC));
  EXPECT_SAME_FIELD(BufferDescription, bytes, CUDA_EXTERNAL_MEMORY_BUFFER_DESC, size);
  EXPECT_SAME_FIELD(BufferDescription, flags, CUDA_EXTERNAL_MEMORY_BUFFER_DESC, flags);
  EXPECT_EQ(sizeof(SemaphoreDescription), sizeof(CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC));
  EXPECT_SAME_FIELD(SemaphoreDescription, handle, CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC, handle);
  EXPECT_SAME_FIELD(SemaphoreDescription, flags, CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC, flags);
  EXPECT_EQ(sizeof(SemaphoreParameters), sizeof(CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS));
  EXPECT_EQ(sizeof(SemaphoreParameters), sizeof(CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS));
  EXPECT_SAME_FIELD(SemaphoreParameters, value, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, params.fence.value);
  EXPECT_SAME_FIELD(SemaphoreParameters, value, CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, params.fence.value);
  EXPECT_EQ(sizeof(cuda::UpdateResult), sizeof(CUgraphExecUpdateResultInfo));
  EXPECT_EQ(sizeof(cuda::LaunchAttribute), sizeof(CUlaunchAttribute));
  EXPECT_SAME_FIELD(cuda::LaunchAttribute, value, CUlaunchAttribute,
                    value.programmaticStreamSerializationAllowed);
  EXPECT_EQ(sizeof(cuda::LaunchConfiguration), sizeof(CUlaunchConfig));
  EXPECT_SAME_FIELD(cuda::LaunchConfiguration, threads, CUlaunchConfig, blockDimX);
  EXPECT_SAME_FIELD(cuda::LaunchConfiguration, shared_bytes, CUlaunchConfig, sharedMemBytes);
  EXPECT_SAME_FIELD(cuda::LaunchConfiguration, stream, CUlaunchConfig, hStream);
  EXPECT_SAME_FIELD(cuda::LaunchConfiguration, attributes, CUlaunchConfig, attrs);
  EXPECT_SAME_FIELD(cuda::LaunchConfiguration, attribute_count, CUlaunchConfig, numAttrs);
}

#define EXPECT_SAME_VALUE(ours, theirs) EXPECT_EQ(static_cast<int>(ours), static_cast<int>(theirs))

TEST(CudaHeader, ConstantsAgree) {
  EXPECT_SAME_VALUE(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_SAME_VALUE(no_device, CUDA_ERROR_NO_DEVICE);
  EXPECT_SAME_VALUE(not_ready, CUDA_ERROR_NOT_READY);
  EXPECT_SAME_VALUE(non_blocking_stream, CU_STREAM_NON_BLOCKING);
  EXPECT_SAME_VALUE(sleeping_untimed_event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
  EXPECT_SAME_VALUE(portable_mapped_host_memory, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  EXPECT_SAME_VALUE(dedicated_memory, CUDA_EXTERNAL_MEMORY_DEDICATED);
  EXPECT_SAME_VALUE(MemoryType::opaque_fd, CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD);
  EXPECT_SAME_VALUE(MemoryType::opaque_win32, CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32);
  EXPECT_SAME_VALUE(MemoryType::d3d12_heap, CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP);
  EXPECT_SAME_VALUE(MemoryType::d3d12_resource, CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE);
  EXPECT_SAME_VALUE(SemaphoreType::d3d12_fence, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE);
  EXPECT_SAME_VALUE(SemaphoreType::timeline_fd, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD);
  EXPECT_SAME_VALUE(SemaphoreType::timeline_win32,
                    CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32);
  EXPECT_SAME_VALUE(cuda::DeviceAttribute::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  EXPECT_SAME_VALUE(cuda::DeviceAttribute::integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  EXPECT_SAME_VALUE(cuda::DeviceAttribute::major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  EXPECT_SAME_VALUE(cuda::DeviceAttribute::minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  EXPECT_SAME_VALUE(cuda::largest_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  EXPECT_SAME_VALUE(cuda::capture_on_this_thread, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  EXPECT_SAME_VALUE(cuda::cluster_dimension, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  EXPECT_SAME_VALUE(cuda::programmatic_stream_serialization,
                    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
}

template <class Result, class... Parameters>
std::array<std::size_t, sizeof...(Parameters) + 1> sizes_in(Result (*)(Parameters...)) {
  return {sizeof(Result), sizeof(Parameters)...};  // NOLINT(bugprone-sizeof-expression)
}

TEST(CudaHeader, CallsHaveTheSameShapesAndVersions) {
  // The header renames a call to its newest version. For this one, we keep to the one that CUDA 12.0 has.
  const std::set<std::string> older_on_purpose{"cuEventElapsedTime"};
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define TEXT_OF(symbol) #symbol
#define EXPECT_SAME_CALL(ours, symbol, text)                        \
  EXPECT_EQ(sizes_in(ours), sizes_in(decltype(&symbol){})) << text; \
  EXPECT_TRUE(std::string(text) == TEXT_OF(symbol) || older_on_purpose.contains(text)) << text;
#define CHECK_COMMON(name, symbol, hip_symbol, parameters) \
  EXPECT_SAME_CALL(CommonCalls().name, symbol, #symbol)
#define CHECK_CUDA(name, symbol, parameters) EXPECT_SAME_CALL(CudaCalls().name, symbol, #symbol)
  // NOLINTEND(bugprone-macro-parentheses)
  RELUME_COMMON_CALLS(CHECK_COMMON)
  RELUME_CUDA_CALLS(CHECK_CUDA)
}

}  // namespace
}  // namespace relume::gpu::abi
