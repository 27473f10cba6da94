// An amdhip64_7.dll for Wine. The frame and flag kernels run as they are, on the calling thread. The
// network's launches are ignored, and the CPU back end computes the head instead; tests/standin runs those
// kernels.
#include <d3d12.h>

#include <atomic>
#include <chrono>
#include <cstring>

#include "backends/cpu/cpu.hpp"
#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/runtime/abi.hpp"
#include "driver_standin.hpp"
#include "frame/stages.hpp"
#include "model/formats/load.hpp"

namespace {

using namespace relume;
using namespace relume::gpu;
using namespace relume::test::driver;
namespace hip_abi = relume::gpu::abi;
using hip_abi::Status;
using Clock = std::chrono::steady_clock;

constexpr Status invalid_value = 1, invalid_device = 101, launch_failure = 719;

thread_local int current_device = 0;
thread_local frame::FeatureStage latest_features;
std::atomic<void*> latest_import;

Status on_games_device() { return is_games(current_device) ? 0 : invalid_device; }

void* object_of(std::intptr_t handle) { return pointer_in(reinterpret_cast<HANDLE>(handle)); }

void compute_head(frame::Map<frame::Half4> head) {
  delay_job();
  if (setting("GPU_STANDIN_MODEL").empty()) {
    std::fill_n(head.values, head.size.area(), frame::to_halves({0.5F, -0.5F, 0.25F}));
    return;
  }
  static const auto& device = *new auto(make_cpu_device());
  static const auto& weights =
      *new auto(device->load(std::make_shared<Model>(load_model(setting("GPU_STANDIN_MODEL")))));
  const auto queue = device->make_queue();
  const auto network = weights->make_network(latest_features.picture);
  const Plan& plan = network->plan();
  std::memcpy(network->arena() + plan.features().offset, latest_features.features.values,
              plan.features().bytes());
  network->run(*queue);
  std::memcpy(head.values, network->arena() + plan.head().offset, plan.head().bytes());
}

template <class Stage>
void run_stage(const void* given) {
  if (plays("mute")) return;
  const auto& [extent, stage] = *static_cast<const StageArguments<Stage>*>(given);
  if constexpr (std::is_same_v<Stage, frame::FeatureStage>) latest_features = stage;
  if constexpr (std::is_same_v<Stage, frame::ComposeStage>) compute_head(stage.head);
  for (int y = 0; y < extent.height; ++y) {
    for (int x = 0; x < extent.width; ++x) stage(x, y);
  }
}

void set_flag(const void* given) {
  const auto& arguments = *static_cast<const SetFlagArguments*>(given);
  std::atomic_ref(*arguments.flag) = arguments.value;
}

void wait_flag(const void* given) {
  const auto& arguments = *static_cast<const WaitFlagArguments*>(given);
  const auto late = [&] {
    return static_cast<std::int32_t>(__atomic_load_n(arguments.flag, __ATOMIC_ACQUIRE) - arguments.value) < 0;
  };
  const auto deadline = Clock::now() + std::chrono::milliseconds(arguments.limit_milliseconds);
  while (late() && Clock::now() < deadline) Sleep(1);
  *arguments.timed_out = late() ? 1 : 0;
}

using Kernel = void (*)(const void*);

Kernel find_kernel(std::string_view name) {
#define RELUME_FIND_STAGE(Stage, kernel) \
  if (name == #kernel) return run_stage<Stage>;
  RELUME_FRAME_STAGES(RELUME_FIND_STAGE)
  if (name == SetFlagArguments::kernel) return set_flag;
  if (name == WaitFlagArguments::kernel) return wait_flag;
  return [](const void*) {};
}

Status allocate(void** address, std::size_t bytes) {
  ++allocations;
  *address = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  return on_games_device();
}

Status copy(void* to, const void* from, std::size_t bytes) {
  return std::memcpy(to, from, bytes), on_games_device();
}

}  // namespace

#define RELUME_HIP extern "C" __declspec(dllexport) Status
#define RELUME_HIP_DOES_NOTHING(name) \
  RELUME_HIP name() { return 0; }

RELUME_HIP_DOES_NOTHING(hipInit)
RELUME_HIP_DOES_NOTHING(hipDeviceGetPCIBusId)
RELUME_HIP_DOES_NOTHING(hipDeviceSynchronize)
RELUME_HIP_DOES_NOTHING(hipModuleUnload)
RELUME_HIP_DOES_NOTHING(hipStreamDestroy)
RELUME_HIP_DOES_NOTHING(hipStreamQuery)
RELUME_HIP_DOES_NOTHING(hipStreamSynchronize)
RELUME_HIP_DOES_NOTHING(hipEventQuery)
RELUME_HIP_DOES_NOTHING(hipEventSynchronize)
RELUME_HIP_DOES_NOTHING(hipDestroyExternalMemory)
RELUME_HIP_DOES_NOTHING(hipDestroyExternalSemaphore)

extern "C" __declspec(dllexport) const char* hipGetErrorString(Status) { return "the stand-in refuses"; }

extern "C" __declspec(dllexport) void standin_print_counters() { print_counters(); }

RELUME_HIP hipDriverGetVersion(int* version) { return *version = 70260201, 0; }
RELUME_HIP hipRuntimeGetVersion(int* version) { return *version = 70260201, 0; }
RELUME_HIP hipGetDeviceCount(int* count) { return *count = static_cast<int>(architectures().size()), 0; }
RELUME_HIP hipGetDevice(int* device) { return *device = current_device, 0; }
RELUME_HIP hipSetDevice(int device) { return current_device = device, 0; }

RELUME_HIP hipGetDevicePropertiesR0600(hip_abi::hip::DeviceProperties* properties, int device) {
  *properties = {
      .name = "Stand-in Radeon", .memory_bytes = 1ULL << 32, .wave_size = 32, .multiprocessors = 8};
  architectures().at(device).copy(properties->architecture, 32);
  const long long own = luid_of(device);
  std::memcpy(properties->luid, &own, sizeof own);
  return 0;
}

RELUME_HIP hipMalloc(void** address, std::size_t bytes) { return allocate(address, bytes); }
RELUME_HIP hipHostMalloc(void** address, std::size_t bytes) { return allocate(address, bytes); }
RELUME_HIP hipHostFree(void* address) { return VirtualFree(address, 0, MEM_RELEASE), 0; }
// Wine refuses to free the address of an import, which is not its own.
RELUME_HIP hipFree(void* address) { return hipHostFree(address); }
RELUME_HIP hipMemcpyDtoHAsync(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
RELUME_HIP hipMemcpyDtoDAsync(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
RELUME_HIP hipMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes) {
  const bool shared =
      reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(latest_import.load()) < 256;
  return shared && plays("flags") ? 0 : copy(to, from, bytes);
}
RELUME_HIP hipMemsetD8Async(void* to, unsigned char value, std::size_t bytes) {
  return std::memset(to, value, bytes), 0;
}

RELUME_HIP hipStreamCreateWithFlags(void** stream) { return *stream = &allocations, on_games_device(); }
RELUME_HIP hipEventCreateWithFlags(Clock::time_point** event) { return *event = new Clock::time_point, 0; }
RELUME_HIP hipEventDestroy(Clock::time_point* event) { return delete event, 0; }
RELUME_HIP hipEventRecord(Clock::time_point* event) { return *event = Clock::now(), 0; }
RELUME_HIP hipEventElapsedTime(float* milliseconds, const Clock::time_point* from,
                               const Clock::time_point* to) {
  return *milliseconds = std::chrono::duration<float, std::milli>(*to - *from).count(), 0;
}

RELUME_HIP hipModuleLoadData() { return stall(), 0; }

RELUME_HIP hipModuleGetFunction(Kernel* kernel, void* /*module*/, const char* name) {
  return *kernel = find_kernel(name), 0;
}

RELUME_HIP hipModuleLaunchKernel(Kernel kernel, int, int, int, int, int, int, int, void*, void**,
                                 void** extras) {
  if (plays("launch")) return launch_failure;
  kernel(extras[1]);
  return on_games_device();
}

RELUME_HIP hipImportExternalMemory(void** memory, const hip_abi::MemoryDescription* description) {
  if (plays("import")) return hip_abi::out_of_memory;
  if (description->type != hip_abi::MemoryType::d3d12_resource ||
      description->flags != hip_abi::dedicated_memory)
    return invalid_value;
  ++imports;
  imported_bytes += static_cast<long long>(description->bytes);
  latest_import = *memory = object_of(description->handle.value);
  return on_games_device();
}

RELUME_HIP hipExternalMemoryGetMappedBuffer(void** address, std::byte* memory,
                                            const hip_abi::BufferDescription* buffer) {
  return *address = memory + buffer->offset, 0;
}

RELUME_HIP hipImportExternalSemaphore(void** fence, const hip_abi::SemaphoreDescription* description) {
  if (plays("fence") || description->type != hip_abi::SemaphoreType::d3d12_fence) return invalid_value;
  return *fence = object_of(description->handle.value), 0;
}

RELUME_HIP hipWaitExternalSemaphoresAsync(ID3D12Fence** fence,
                                          const hip_abi::SemaphoreParameters* parameters) {
  while ((*fence)->GetCompletedValue() < parameters->value) Sleep(1);
  return 0;
}

RELUME_HIP hipSignalExternalSemaphoresAsync(ID3D12Fence** fence,
                                            const hip_abi::SemaphoreParameters* parameters) {
  return SUCCEEDED((*fence)->Signal(parameters->value)) ? 0 : invalid_value;
}
