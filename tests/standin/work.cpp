// The entry points that put work on a stream.
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <fstream>
#include <future>

#include "standin/module.hpp"
#include "standin/stream.hpp"

namespace relume::standin {
namespace {

using Clock = std::chrono::steady_clock;

struct LoadedModule : Handle {
  Module functions;
};

struct Event : Handle {
  std::weak_ptr<Stream> stream;
  std::shared_future<Clock::time_point> time;

  void require_reached() const {
    if (const auto recorded_on = stream.lock()) recorded_on->require_healthy();
    require(!time.valid() || time.wait_for(Clock::duration::zero()) == std::future_status::ready,
            abi::not_ready);
  }
};

struct Semaphore : Handle {
  std::uint64_t* value;
};

emulation::WaveOrder wave_order() {
  const std::string order = setting("HIP_STANDIN_WAVE_ORDER");
  if (order == "forward") return emulation::WaveOrder::forward;
  return order == "reverse" ? emulation::WaveOrder::reverse : emulation::WaveOrder::shuffled;
}

std::chrono::milliseconds delay_of(const Function& function) {
  const std::string slow = setting("HIP_STANDIN_SLOW");
  if (!slow.starts_with(function.name + ":")) return {};
  return std::chrono::milliseconds(std::stoi(slow.substr(function.name.size() + 1)));
}

std::vector<std::byte> arguments_of(const Function& function, void** extras) {
  const auto key = [&](int index) { return reinterpret_cast<std::uintptr_t>(extras[index]); };
  require(extras != nullptr && key(0) == 1 && key(2) == 2 && key(4) == 3, invalid_value,
          "the arguments are not given as one buffer");
  const std::size_t bytes = *static_cast<const std::size_t*>(extras[3]);
  require(bytes == function.argument_bytes, invalid_value,
          function.name + " takes arguments of another size");
  const auto* first = static_cast<const std::byte*>(extras[1]);
  return {first, first + bytes};
}

abi::Status copy(void* to, const void* from, std::size_t bytes, Stream* stream,
                 std::initializer_list<const void*> on_device) {
  return answer([&] {
    for (const void* address : on_device) require_allocated(address, bytes);
    stream->enqueue([=] { std::memcpy(to, from, bytes); });
  });
}

}  // namespace

RELUME_HIP_ENTRY abi::Status hipModuleLoadData(LoadedModule** module, const void* image) {
  return answer([&] {
    Module functions = read_module(image, current_device(), architectures().at(current_device()));
    *module = new LoadedModule{{}, std::move(functions)};
  });
}

RELUME_HIP_ENTRY abi::Status hipModuleUnload(LoadedModule* module) {
  return answer([&] { delete module; });
}

RELUME_HIP_ENTRY abi::Status hipModuleGetFunction(Function** function, LoadedModule* module,
                                                  const char* name) {
  return answer([&] {
    require(module->functions.contains(name), not_found);
    *function = &module->functions.at(name);
  });
}

RELUME_HIP_ENTRY abi::Status hipModuleLaunchKernel(const Function* function, int groups_x, int groups_y,
                                                   int groups_z, int threads_x, int threads_y, int threads_z,
                                                   unsigned shared_bytes, Stream* stream,
                                                   void** /*arguments*/, void** extras) {
  return answer([&] {
    const std::string& name = function->name;
    require_current(function->device);
    require(!plays_fault("launch"), launch_failure);
    require(groups_x > 0 && groups_y > 0 && groups_z == 1, invalid_value, name + " has a bad grid");
    require(threads_x == function->threads && threads_y == 1 && threads_z == 1, invalid_value,
            name + " was not compiled for this size of group");
    require(shared_bytes == 0, invalid_value, name + " is given dynamic LDS, but its LDS is static");
    std::vector<std::byte> arguments = arguments_of(*function, extras);
    if (plays_fault("silent")) return;
    if (const std::string trace = setting("HIP_STANDIN_TRACE"); !trace.empty()) {
      std::ofstream(trace, std::ios::app)
          << fmt::format("{} {} {} {:02x}\n", name, groups_x * groups_y, threads_x, fmt::join(arguments, ""));
      if (groups_x * groups_y > 1) return;
    }

    const emulation::Grid grid{function->body,         nullptr,     {groups_x, groups_y}, threads_x,
                               function->shared_bytes, wave_order()};
    stream->enqueue(
        [name, grid = grid, arguments = std::move(arguments), delay = delay_of(*function)]() mutable {
          std::this_thread::sleep_for(delay);
          grid.arguments = arguments.data();
          const std::string fault = emulation::run_grid(grid);
          require(fault.empty(), launch_failure, name + ": " + fault);
        });
    count(&Counters::launches, 1);
  });
}

RELUME_HIP_ENTRY abi::Status hipMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes,
                                                Stream* stream) {
  return copy(to, from, bytes, stream, {to});
}

RELUME_HIP_ENTRY abi::Status hipMemcpyDtoHAsync(void* to, const void* from, std::size_t bytes,
                                                Stream* stream) {
  return copy(to, from, bytes, stream, {from});
}

RELUME_HIP_ENTRY abi::Status hipMemcpyDtoDAsync(void* to, const void* from, std::size_t bytes,
                                                Stream* stream) {
  return copy(to, from, bytes, stream, {to, from});
}

RELUME_HIP_ENTRY abi::Status hipMemsetD8Async(void* to, unsigned char value, std::size_t bytes,
                                              Stream* stream) {
  return answer([&] {
    require_allocated(to, bytes);
    stream->enqueue([=] { std::memset(to, value, bytes); });
  });
}

RELUME_HIP_ENTRY abi::Status hipEventCreateWithFlags(Event** event, unsigned /*flags*/) {
  return answer([&] { *event = new Event; });
}

RELUME_HIP_ENTRY abi::Status hipEventDestroy(Event* event) {
  return answer([&] { delete event; });
}

RELUME_HIP_ENTRY abi::Status hipEventRecord(Event* event, Stream* stream) {
  return answer([&] {
    require_current(event->device);
    const auto time = std::make_shared<std::promise<Clock::time_point>>();
    stream->enqueue([time] { time->set_value(Clock::now()); });
    event->stream = stream->weak_from_this();
    event->time = time->get_future();
  });
}

RELUME_HIP_ENTRY abi::Status hipEventQuery(Event* event) {
  return answer([&] { event->require_reached(); });
}

RELUME_HIP_ENTRY abi::Status hipEventSynchronize(Event* event) {
  return answer([&] {
    // As the real one does, it spins.
    while (event->time.valid() && event->time.wait_for(Clock::duration::zero()) != std::future_status::ready)
      continue;
    event->require_reached();
  });
}

RELUME_HIP_ENTRY abi::Status hipEventElapsedTime(float* milliseconds, Event* from, Event* to) {
  return answer([&] {
    require(from->time.valid() && to->time.valid(), invalid_handle, "the time of an event never recorded");
    from->require_reached();
    to->require_reached();
    *milliseconds = std::chrono::duration<float, std::milli>(to->time.get() - from->time.get()).count();
  });
}

RELUME_HIP_ENTRY abi::Status hipImportExternalSemaphore(Semaphore** semaphore,
                                                        const abi::SemaphoreDescription* description) {
  return answer([&] {
    require(!plays_fault("import") && description->type == abi::SemaphoreType::timeline_fd, invalid_value);
    const int descriptor = static_cast<int>(description->handle.value);
    void* value = mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    require(value != MAP_FAILED, invalid_value);
    close(descriptor);
    *semaphore = new Semaphore{{}, static_cast<std::uint64_t*>(value)};
  });
}

RELUME_HIP_ENTRY abi::Status hipDestroyExternalSemaphore(Semaphore* semaphore) {
  return answer([&] { munmap(std::unique_ptr<Semaphore>(semaphore)->value, sizeof(std::uint64_t)); });
}

RELUME_HIP_ENTRY abi::Status hipWaitExternalSemaphoresAsync(Semaphore* const* semaphores,
                                                            const abi::SemaphoreParameters* wait,
                                                            unsigned number, Stream* stream) {
  return answer([&] {
    require(number == 1 && wait->flags == 0, invalid_value);
    stream->enqueue([value = std::atomic_ref(*semaphores[0]->value), wanted = wait->value] {
      while (value < wanted) std::this_thread::sleep_for(std::chrono::microseconds(100));
    });
  });
}

RELUME_HIP_ENTRY abi::Status hipSignalExternalSemaphoresAsync(Semaphore* const* semaphores,
                                                              const abi::SemaphoreParameters* signal,
                                                              unsigned number, Stream* stream) {
  return answer([&] {
    require(number == 1 && signal->flags == 0, invalid_value);
    std::atomic_ref(semaphores[0]->value[1]) = signal->value;  // tells the Vulkan stand-in what is pending
    stream->enqueue([value = std::atomic_ref(*semaphores[0]->value), next = signal->value] { value = next; });
  });
}

}  // namespace relume::standin
