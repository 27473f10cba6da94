#include "backends/host/host_queue.hpp"

#include <atomic>
#include <cstring>
#include <thread>

#include "base/error.hpp"

namespace relume {
namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void refuse_semaphore() { fail(Fault::unsupported, "the CPU cannot use a GPU's semaphore"); }

}  // namespace

double HostTimestamp::milliseconds_since(const Timestamp& earlier) const {
  return std::chrono::duration<double, std::milli>(time - static_cast<const HostTimestamp&>(earlier).time)
      .count();
}

void HostQueue::copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

void HostQueue::fill(void* device, std::uint8_t value, std::size_t bytes) {
  std::memset(device, value, bytes);
}

void HostQueue::set_flag(std::uint32_t* flag, std::uint32_t value) {
  std::atomic_ref(*flag).store(value, std::memory_order_release);
}

void HostQueue::wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                          std::uint32_t* timed_out) {
  const auto reached = [&] {
    return static_cast<std::int32_t>(__atomic_load_n(flag, __ATOMIC_ACQUIRE) - value) >= 0;
  };
  const auto deadline = Clock::now() + limit;
  while (!reached() && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::microseconds(50));
  *timed_out = reached() ? 0 : 1;
}

void HostQueue::wait(Semaphore& /*semaphore*/, std::uint64_t /*value*/) { refuse_semaphore(); }

void HostQueue::signal(Semaphore& /*semaphore*/, std::uint64_t /*value*/) { refuse_semaphore(); }

void HostQueue::timestamp(Timestamp& timestamp) {
  static_cast<HostTimestamp&>(timestamp).time = Clock::now();
}

void HostQueue::run_stage(const StageCall& call) {
  const RunRow faster = find_row_ != nullptr ? find_row_(call.kernel) : nullptr;
  const RunRow run_row = faster != nullptr ? faster : call.run_row;
#pragma omp parallel for schedule(static) if (call.extent.area() > 4096)
  for (int y = 0; y < call.extent.height; ++y) run_row(call.stage, y, call.extent.width);
}

}  // namespace relume
