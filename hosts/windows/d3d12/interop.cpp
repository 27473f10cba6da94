#include "windows/d3d12/interop.hpp"

#include <algorithm>

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::d3d12 {
namespace {

constexpr Milliseconds flag_test_limit{1000};
constexpr int calibration_rounds = 8, calibration_slices = 8;
constexpr double shortest_round_ms = 25, longest_round_ms = 200;
constexpr std::size_t flags_bytes = SlotLayout::residual;

// Waits on a queue of our own.
class Trial {
 public:
  Trial(ID3D12Device* device, const Shaders& shaders)
      : recorder_(device, shaders),
        queue_(make_queue(device, D3D12_COMMAND_LIST_TYPE_DIRECT)),
        lists_(device) {}

  // The best of several, since whatever else the GPU does can only make it look slower. A round must be
  // several times as long as its list waits behind the game's frames.
  double polls_per_millisecond(const Slots& slots) {
    double best = 0, quickest_ms = longest_round_ms;
    for (int round = 0; round < calibration_rounds; ++round) {
      const double polls =
          std::max(best * std::clamp(4 * quickest_ms, shortest_round_ms, longest_round_ms), 2048.0);
      const auto started =
          start(slots, {calibration_slices, static_cast<std::uint32_t>(polls / calibration_slices)});
      finish();
      const std::chrono::duration<double, std::milli> time = Clock::now() - started;
      best = std::max(best, recorder_.words(0).polls / time.count());
      quickest_ms = std::min(quickest_ms, time.count());
    }
    if (best == 0) fail(Fault::device, "the game's GPU ran a compute shader to no effect");
    return best;
  }

  // Whether each side sees the other's store while the command list is still running.
  bool flags_get_through(Slots& slots, Wait wait) {
    start(slots, wait);
    api::Buffer& shared = slots.imported();
    const auto is_captured = [&] {
      std::uint32_t captured = recorder_.words(0).captured;
      if (shared) shared.read(SlotLayout::captured_flag, &captured, sizeof captured);
      return captured == token_;
    };
    poll_until([&] { return is_captured() || lists_.is_finished(); }, longest_gpu_wait);
    if (shared) shared.write(SlotLayout::done_flag, &token_, sizeof token_);
    slots.mark_done(0, token_);
    finish();
    return recorder_.words(0).applied == token_;
  }

 private:
  Clock::time_point start(const Slots& slots, Wait wait) {
    CommandList* list = lists_.begin();
    recorder_.announce(list, slots, 0, ++token_);
    recorder_.await(list, slots, 0, token_, wait);
    const auto now = Clock::now();
    lists_.execute(queue_.Get());
    return now;
  }

  void finish() {
    if (!lists_.finish()) fail(Fault::device, "the GPU has stopped answering");
  }

  Recorder recorder_;
  ComPtr<ID3D12CommandQueue> queue_;
  OwnLists lists_;
  std::uint32_t token_ = 0;
};

std::optional<Slots> try_sharing(ID3D12Device* device, const hosts::PassDevice& pass_device,
                                 hosts::Log& log) {
  try {
    if (pass_device.why_copies.empty()) return Slots(device, &pass_device.device, flags_bytes);
    log.line("interop: {}", pass_device.why_copies);
  } catch (const Failure& failure) {
    log.line("interop: {}", failure.what());
  } catch (const api::Error& error) {
    log.line(hosts::lines::import_failed, error.what());
  }
  return std::nullopt;
}

}  // namespace

Interop::Interop(ComPtr<ID3D12Device> game_device, std::shared_ptr<const hosts::PassDevice> given,
                 hosts::Log& log)
    : device(std::move(game_device)), pass_device(std::move(given)), shaders(device.Get()) {
  if (pass_device->is_adopted) return;  // it records, or with Mode=async waits for nothing
  std::optional<Slots> shared = try_sharing(device.Get(), *pass_device, log);
  Slots on_host(device.Get(), nullptr, flags_bytes);
  Trial trial(device.Get(), shaders);  // which ends first, and waits for its lists
  const auto works = [&](Slots& slots, const char* memory) {
    polls_per_millisecond = trial.polls_per_millisecond(slots);
    const bool passed = trial.flags_get_through(slots, wait_of(flag_test_limit, 256));
    if (!passed) log.line("interop: the flag self-test failed in {} memory", memory);
    return passed;
  };
  shares_memory = shared && works(*shared, "shared");
  can_wait = shares_memory || works(on_host, "host");
  log.line(hosts::lines::apply_ready);
}

}  // namespace relume::d3d12
