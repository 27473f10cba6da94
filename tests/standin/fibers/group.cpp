#include "standin/fibers/group.hpp"

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <chrono>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "standin/fibers/lanes.hpp"
#include "standin/fibers/product.hpp"

namespace relume::emulation {
namespace {

namespace fiber = boost::context::detail;

constexpr int most_threads = 1024;
constexpr std::size_t most_shared_bytes = 65536;
// Not a power of two, so that the tops of the stacks fall into different cache sets.
constexpr std::size_t stack_bytes = 128 * 1024 + 1088;

// Why a lane stopped.
enum class Stop { read_lane, multiply, wave_barrier, group_barrier, finished };

// Runs one group at a time. A lane runs until it needs the others, and then hands over to the next lane.
// After the last one, the scheduler does for the whole wave what they all asked for.
class Group {
 public:
  const char* run(const Grid& grid, int index);

  void stop(Stop reason) {
    int& thread = place.thread;
    const unsigned lane = thread_index() % wave_size;
    stops_[lane] = reason;
    fiber::fcontext_t* self = &lanes_[thread];
    const bool last = lane == wave_size - 1 || thread == grid_->threads - 1;
    resume(last ? scheduler_ : lanes_[++thread], self);
  }

  [[nodiscard]] void* shared_memory(std::size_t bytes) {
    if (bytes > std::max<std::size_t>(grid_->shared_bytes, 1)) fault_ = "it uses more LDS than it declares";
    return shared_;
  }

  Wmma wmma{};
  std::array<LaneOperands, wave_size> operands{};
  std::array<std::uint32_t, wave_size> values{};
  std::array<int, wave_size> sources{};

 private:
  // Whoever is resumed files away the place at which its predecessor stopped.
  static void file_away(fiber::transfer_t from) { *static_cast<fiber::fcontext_t*>(from.data) = from.fctx; }
  static void resume(fiber::fcontext_t next, fiber::fcontext_t* self) {
    file_away(fiber::jump_fcontext(next, static_cast<void*>(self)));
  }
  static void start_lane(fiber::transfer_t from);

  Stop run_wave(int wave);
  void exchange(int lanes);

  const Grid* grid_ = nullptr;
  const char* fault_ = nullptr;
  fiber::fcontext_t scheduler_ = nullptr;
  std::array<fiber::fcontext_t, most_threads> lanes_{};
  std::array<Stop, wave_size> stops_{};
  std::unique_ptr<std::byte[]> stacks_ =
      std::make_unique_for_overwrite<std::byte[]>(most_threads * stack_bytes);
  alignas(256) std::byte shared_[most_shared_bytes];
};

__attribute__((tls_model("initial-exec"))) constinit thread_local Group* group = nullptr;

void Group::start_lane(fiber::transfer_t from) {
  file_away(from);
  group->grid_->body(group->grid_->arguments);
  for (;;) group->stop(Stop::finished);
}

void Group::exchange(int lanes) {
  const auto offered = values;
  for (int lane = 0; lane < lanes; ++lane) values[lane] = offered[sources[lane]];
}

// Up to the group's next barrier, or to the end.
Stop Group::run_wave(int wave) {
  const int lanes = std::min(wave_size, grid_->threads - wave * wave_size);
  while (fault_ == nullptr) {
    place.thread = wave * wave_size;
    resume(lanes_[place.thread], &scheduler_);
    const Stop reason = stops_[0];
    if (std::count(stops_.begin(), stops_.begin() + lanes, reason) != lanes) {
      fault_ = "only some lanes of a wave reach a wave operation or a barrier";
    } else if (reason == Stop::read_lane) {
      exchange(lanes);
    } else if (reason == Stop::multiply) {
      if (lanes != wave_size) fault_ = "a matrix instruction needs a whole wave";
      if (fault_ == nullptr && !multiply_wave(wmma, operands)) fault_ = "the halves of a WMMA operand differ";
    } else if (reason != Stop::wave_barrier) {
      return reason;
    }
  }
  return Stop::finished;
}

const char* Group::run(const Grid& grid, int index) {
  group = this;
  grid_ = &grid;
  fault_ = nullptr;
  place = {.group_x = index % grid.groups.width, .group_y = index / grid.groups.width};
  std::memset(shared_, 0xFF, grid.shared_bytes);  // NaN in every format
  for (int i = 0; i < grid.threads; ++i) {
    lanes_[i] = fiber::make_fcontext(&stacks_[i * stack_bytes] + stack_bytes, stack_bytes, start_lane);
  }

  std::vector<int> running(divide_up(grid.threads, wave_size));
  std::iota(running.begin(), running.end(), 0);
  if (grid.order == WaveOrder::reverse) std::ranges::reverse(running);
  std::minstd_rand random(index + 1);
  while (!running.empty()) {
    if (grid.order == WaveOrder::shuffled) std::ranges::shuffle(running, random);
    // As on the hardware, a barrier does not wait for a wave that has ended.
    for (int& wave : running) wave = run_wave(wave) == Stop::finished ? -1 : wave;
    std::erase(running, -1);
  }
  return fault_;
}

}  // namespace

void* shared_memory(std::size_t bytes) { return group->shared_memory(bytes); }

std::uint64_t ticks() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(10);
}
void pause() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

std::uint32_t read_lane(std::uint32_t value, int source) {
  const unsigned lane = thread_index() % wave_size;
  group->values[lane] = value;
  group->sources[lane] = source;
  group->stop(Stop::read_lane);
  return group->values[lane];
}

void multiply(Wmma wmma, const std::uint32_t* a, const std::uint32_t* b, float* sums) {
  group->wmma = wmma;
  group->operands[thread_index() % wave_size] = {a, b, sums};
  group->stop(Stop::multiply);
}

void synchronize_wave() { group->stop(Stop::wave_barrier); }
void synchronize_group() { group->stop(Stop::group_barrier); }

std::string run_grid(const Grid& grid) {
  if (grid.threads > most_threads || grid.shared_bytes > most_shared_bytes) return "the group is too large";
  const char* fault = "";
  const int groups = static_cast<int>(grid.groups.area());
#pragma omp parallel for schedule(dynamic) if (groups > 1)
  for (int index = 0; index < groups; ++index) {
    static thread_local const auto mine = std::make_unique<Group>();
    if (const char* found = mine->run(grid, index)) {
#pragma omp atomic write
      fault = found;
    }
  }
  return fault;
}

}  // namespace relume::emulation
