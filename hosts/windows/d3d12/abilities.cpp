#include "windows/d3d12/abilities.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

namespace relume::d3d12 {
namespace {

constexpr Milliseconds flag_test_limit{1000};
constexpr int calibration_rounds = 8;
constexpr double calibration_milliseconds = 25;  // well above the cost of a submission

// Waits on a queue of our own, with tokens that no frame reaches.
class Trial {
 public:
  Trial(ID3D12Device* device, const Recorder& recorder, const Storage& storage)
      : recorder_(recorder),
        storage_(storage),
        queue_(make_queue(device, D3D12_COMMAND_LIST_TYPE_DIRECT)),
        lists_(device) {}

  // The best of several, since whatever else the GPU does can only make it look slower.
  double polls_per_millisecond() {
    double best = 0;
    for (int round = 0; round < calibration_rounds; ++round) {
      const auto started =
          start({1, static_cast<std::uint32_t>(std::max(best * calibration_milliseconds, 8192.0))});
      finish();
      const std::chrono::duration<double, std::milli> time = Clock::now() - started;
      best = std::max(best, recorder_.words(0).polls / time.count());
    }
    if (best == 0) fail(Fault::device, "the game's GPU ran a compute shader to no effect");
    return best;
  }

  // Whether each side sees the other's store while the command list is still running.
  bool flags_get_through(api::Buffer& buffer, Wait wait) {
    const auto deadline = start(wait) + flag_test_limit;
    std::uint32_t captured = 0;
    for (; captured != token_ && Clock::now() < deadline; Sleep(1)) {
      buffer.read(SlotLayout::captured_flag, &captured, sizeof captured);
    }
    buffer.write(SlotLayout::done_flag, &token_, sizeof token_);
    finish();
    return captured == token_ && recorder_.words(0).applied == token_;
  }

 private:
  Clock::time_point start(Wait wait) {
    CommandList* list = lists_.begin();
    recorder_.announce(list, storage_, {0, --token_});
    recorder_.await(list, storage_, {0, token_}, wait);
    const auto now = Clock::now();
    lists_.execute(queue_.Get());
    return now;
  }

  void finish() {
    if (!lists_.finish()) fail(Fault::device, "the GPU has stopped answering");
  }

  const Recorder& recorder_;
  const Storage& storage_;
  ComPtr<ID3D12CommandQueue> queue_;
  OwnLists lists_;
  std::uint32_t token_ = 0;
};

api::Device open_or_give_up(ID3D12Device* device, const hosts::Settings& settings, hosts::Log& log) try {
  return hosts::open_device(settings, identity_of(device), log);
} catch (const std::exception& error) {
  log.line("setup failed; idle");
  throw std::runtime_error(error.what());  // no Failure, which the session would log again
}

}  // namespace

relume_device_identity identity_of(ID3D12Device* device) {
  const LUID luid = device->GetAdapterLuid();
  relume_device_identity identity{};
  std::memcpy(identity.luid, &luid, sizeof luid);
  return identity;
}

Abilities find_abilities(ID3D12Device* device, const Recorder& recorder, const hosts::Settings& settings,
                         hosts::Log& log) {
  const api::Device importer = open_or_give_up(device, settings, log);
  constexpr std::size_t header = SlotLayout::residual;
  std::optional<Storage> storage;
  if (settings.zero_copy && hosts::is_same_gpu(importer.info(), identity_of(device))) {
    try {
      storage.emplace(device, &importer, header, header);
    } catch (const Failure& failure) {
      log.line("interop: {}", failure.what());
    }
  }
  Abilities abilities{.shares_memory = storage.has_value(), .mode = settings.mode};
  if (abilities.mode == RELUME_MODE_INLINE && !abilities.shares_memory) {
    log.line("inline mode needs zero-copy interop; running asynchronously");
    abilities.mode = RELUME_MODE_ASYNC;
  }
  if (abilities.mode == RELUME_MODE_ASYNC) return abilities;

  if (!storage) storage.emplace(device, nullptr, header, header);
  Trial trial(device, recorder, *storage);
  abilities.polls_per_millisecond = trial.polls_per_millisecond();
  if (abilities.mode == RELUME_MODE_INLINE &&
      !trial.flags_get_through(storage->imported, abilities.wait_of(flag_test_limit, 256))) {
    log.line("inline: the flag self-test failed; running asynchronously");
    abilities.mode = RELUME_MODE_ASYNC;
  }
  return abilities;
}

}  // namespace relume::d3d12
