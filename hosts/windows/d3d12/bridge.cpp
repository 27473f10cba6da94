#include "windows/d3d12/bridge.hpp"

#include <algorithm>
#include <set>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

constexpr std::size_t most_tickets = 16;
constexpr Milliseconds longest_pause{500};  // between frames that share a residual
constexpr Milliseconds longest_unsubmitted{2000};
constexpr Milliseconds offline_wait{20'000};

// Never destroyed: other threads may submit while the process ends.
struct Registry {
  std::recursive_mutex mutex;  // a wrapper's Signal may submit lists of its own
  std::set<Bridge*> bridges;
  // A list that was not submitted in time may yet be, so what it points to is never freed.
  std::set<std::shared_ptr<void>> kept_for_ever;
};
Registry& registry = *new Registry;

hosts::Settings in_mode(hosts::Settings settings, relume_mode mode) {
  settings.mode = mode;
  return settings;
}

const char* describe(relume_mode mode) {
  if (mode == RELUME_MODE_ASYNC) return "async (the newest finished residual is applied)";
  return mode == RELUME_MODE_INLINE ? "inline (each frame waits for its residual)"
                                    : "offline (each frame waits up to 20 s)";
}

void log_staging(hosts::Log& log, const SlotLayout& layout, const Scene& scene) {
  const auto guide = [](const Texture& texture) {
    return fmt::format("{}x{} dxgi {}", texture.size.width, texture.size.height,
                       static_cast<int>(texture.format));
  };
  log.once(
      "staging ready: colour {} (pix {}, tonemap {:d}); motion {}; depth {} (inverted {:d}); exposure {}; "
      "residual on",
      guide(scene.colour), layout.pixel_bytes, scene.frame.encoding != RELUME_ENCODING_DISPLAY,
      guide(scene.motion), guide(scene.depth), scene.frame.depth_kind == RELUME_DEPTH_INVERTED,
      scene.exposure ? "yes" : "no");
}

// A guide that cannot be read costs the history, not the frame.
void drop_unreadable_guides(Scene& scene, hosts::Log& log) {
  const auto drop_unless = [&](Texture& guide, DXGI_FORMAT view, const char* role) {
    if (!guide || view != DXGI_FORMAT_UNKNOWN) return;
    log.once("unsupported {} format {}; going on without it", role, static_cast<int>(guide.format));
    guide = {};
  };
  drop_unless(scene.motion, float_view(scene.motion.format), "motion");
  drop_unless(scene.depth, depth_view(scene.depth.format), "depth");
  drop_unless(scene.exposure, float_view(scene.exposure.format), "exposure");
}

}  // namespace

Bridge::Bridge(ID3D12Device* device, const hosts::Settings& settings, hosts::Log& log)
    : log_(log),
      device_(device),
      recorder_(std::make_shared<Recorder>(device)),
      abilities_(find_abilities(device, *recorder_, settings, log)),
      engine_(in_mode(settings, abilities_.mode), identity_of(device), log),
      // The CPU's clock ends an inline wait. Counted polls end it if the CPU's answer does not get through.
      wait_(abilities_.mode == RELUME_MODE_OFFLINE
                ? abilities_.wait_of(offline_wait, 256)
                : abilities_.wait_of(Milliseconds(settings.wait_limit_ms * 3 / 2), 64)),
      lists_(device) {
  if (abilities_.mode == RELUME_MODE_INLINE) share_fences();
  if (!shares_fences_) progress_ = {make_fence(device)};
  courier_.emplace(engine_.pass(), abilities_.mode, recorder_, progress_.fence);
  const char* route = abilities_.shares_memory ? "shared (zero-copy)" : "copied";
  log.line("interop: inputs {0}, output {0}; mode {1}", route, describe(abilities_.mode));
  log.line("residual apply pipeline ready");
  const std::scoped_lock lock(registry.mutex);
  registry.bridges.insert(this);
}

Bridge::~Bridge() {
  const std::scoped_lock lock(registry.mutex);
  registry.bridges.erase(this);
}

void Bridge::share_fences() try {
  const auto make = [&](SharedFence& shared) {
    shared.fence = make_fence(device_.Get(), D3D12_FENCE_FLAG_SHARED);
    shared.handle = share(device_.Get(), shared.fence.Get());
    shared.semaphore = api::Semaphore(engine_.device(), RELUME_SEMAPHORE_D3D12_FENCE,
                                      reinterpret_cast<std::intptr_t>(shared.handle.get()));
  };
  make(progress_);
  // One for each slot, so that a late job's signal cannot take a later frame's value back.
  std::ranges::for_each(done_, make);
  shares_fences_ = true;
} catch (const std::exception& error) {
  log_.line("interop: no shared fences ({}); using flags at Present too", error.what());
}

Bridge::Restore Bridge::enhance_in_list(CommandList* list, Scene scene, const hosts::Settings& settings) {
  {
    // The game has reset this list without submitting it.
    const std::scoped_lock lock(registry.mutex);
    for (const TicketPointer& earlier : tickets_) {
      if (earlier->list == list) earlier->recorded_at = {};
    }
  }
  const TicketPointer ticket = admit(scene, settings);
  record(list, *ticket, scene);
  return [list, storage = storage_, layout = layout_](const Texture& colour) {
    Recorder::restore_colour(list, *storage, layout, colour);
  };
}

void Bridge::enhance_at_present(ID3D12CommandQueue* queue, Scene scene, const hosts::Settings& settings) {
  const TicketPointer ticket = admit(scene, settings);
  if (shares_fences_) {
    record_with_fences(queue, ticket, scene);
  } else {
    record(lists_.begin(), *ticket, scene);
    ticket->list = nullptr;  // launched here, whether or not this queue is hooked
    lists_.execute(queue);
    launch(queue, ticket);
  }
}

Bridge::TicketPointer Bridge::admit(Scene& scene, const hosts::Settings& settings) {
  collect();
  const bool followed = std::exchange(follows_, false);
  if (const relume_statistics statistics = engine_.pass().statistics();
      statistics.state != RELUME_PASS_RUNNING) {
    fail(Fault::device, "{}",
         statistics.state == RELUME_PASS_STOPPED ? statistics.reason
                                                 : "jobs keep timing out, so the pass is resting");
  }
  drop_unreadable_guides(scene, log_);
  hosts::apply_overrides(settings, scene.frame);
  if (settings.exposure != 0) scene.exposure = {};
  scene.look = settings.look;
  scene.untouched_columns =
      settings.split_view ? static_cast<int>(settings.split_position * scene.colour.size.width) : 0;

  const SlotLayout layout(scene);
  const bool reshaped = layout != layout_ || scene.look.model_resolution != model_resolution_;
  if (reshaped) prepare(layout, scene);
  const bool is_async = abilities_.mode == RELUME_MODE_ASYNC;
  if (abilities_.mode == RELUME_MODE_OFFLINE)
    wait_while_in_flight([&] { return !free_slot(); }, offline_wait);
  if (tickets_.size() >= most_tickets || (!is_async && !free_slot())) {
    fail(Fault::device, "inline: too many frames in flight, skipping one");
  }

  if (!followed || reshaped) scene.frame.flags |= RELUME_FRAME_RESET;
  const auto now = Clock::now();
  if (const bool paused = now - std::exchange(last_frame_at_, now) > longest_pause;
      paused || (scene.frame.flags & RELUME_FRAME_RESET) != 0) {
    ++epoch_;
    newest_.reset();
  }
  auto ticket = std::make_shared<Ticket>();
  ticket->recorded_at = now;
  ticket->token = ++token_;
  ticket->slot = free_slot();
  ticket->borrowed = newest_;
  ticket->epoch = epoch_;
  ticket->storage = storage_;
  if (ticket->slot) ticket->frame = storage_->frame_in(*ticket->slot, layout_, scene);
  follows_ = ticket->slot || (scene.frame.flags & RELUME_FRAME_RESET) == 0;  // the pass must hear of a reset
  const std::scoped_lock lock(registry.mutex);
  return tickets_.emplace_back(std::move(ticket));
}

// Everything is allocated here, so that no wait is recorded for work that is not ready.
void Bridge::prepare(const SlotLayout& layout, const Scene& scene) {
  layout_ = {};
  wait_while_in_flight([] { return true; },
                       abilities_.mode == RELUME_MODE_OFFLINE ? offline_wait : longest_unsubmitted);
  if (!storage_ || !storage_->fits(layout)) {
    // Some drivers never give imported memory back, so it grows in few, large steps.
    const auto grown = [&](std::size_t needed, const std::size_t Storage::* had) {
      return !storage_                    ? needed
             : needed <= (*storage_).*had ? (*storage_).*had
                                          : std::max(needed, (*storage_).*had * 3 / 2);
    };
    storage_ = std::make_shared<Storage>(
        device_.Get(), abilities_.shares_memory ? &engine_.device() : nullptr,
        grown(layout.bytes, &Storage::slot_bytes), grown(layout.colour_bytes(), &Storage::colour_bytes));
  }
  engine_.pass().prepare(storage_->frame_in(0, layout, scene));
  layout_ = layout;
  model_resolution_ = scene.look.model_resolution;
  log_staging(log_, layout, scene);
  if ((scene.colour.resource->GetDesc().Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) == 0) {
    log_.once("output has no UAV flag; using frame replacement");
  }
}

void Bridge::record(CommandList* list, Ticket& ticket, const Scene& scene) {
  Recorder::keep_colour(list, *storage_, layout_, scene.colour);
  if (ticket.slot) recorder_->stage(list, *storage_, layout_, scene, *ticket.slot);
  if (abilities_.mode != RELUME_MODE_ASYNC) {
    const Turn turn{*ticket.slot, ticket.token};
    if (abilities_.mode == RELUME_MODE_INLINE) {
      ticket.frame.wait = storage_->flag(turn.slot, SlotLayout::captured_flag, turn.token);
    }
    if (abilities_.shares_memory)
      ticket.frame.signal = storage_->flag(turn.slot, SlotLayout::done_flag, turn.token);
    recorder_->announce(list, *storage_, turn);
    recorder_->await(list, *storage_, turn, wait_);
    recorder_->apply(list, *storage_, layout_, scene, turn.slot);
  } else if (ticket.borrowed) {
    recorder_->trust(list, *storage_);
    recorder_->apply(list, *storage_, layout_, scene, *ticket.borrowed);
  }
  const std::scoped_lock lock(registry.mutex);
  ticket.list = list;
}

void Bridge::record_with_fences(ID3D12CommandQueue* queue, const TicketPointer& ticket, const Scene& scene) {
  const Turn turn{*ticket->slot, ticket->token};
  CommandList* list = lists_.begin();
  Recorder::keep_colour(list, *storage_, layout_, scene.colour);
  recorder_->stage(list, *storage_, layout_, scene, turn.slot);
  recorder_->announce(list, *storage_, turn);
  lists_.execute(queue);

  list = lists_.begin();
  recorder_->await(list, *storage_, turn, {});
  recorder_->apply(list, *storage_, layout_, scene, turn.slot);

  const SharedFence& done = done_[turn.slot];
  ticket->frame.wait = {.semaphore = progress_.semaphore.get(), .value = signal_progress(queue)};
  ticket->frame.signal = storage_->flag(turn.slot, SlotLayout::done_flag, turn.token);
  ticket->frame.signal.semaphore = done.semaphore.get();
  ticket->awaited = done.fence;
  courier_->take(ticket);
  queue->Wait(done.fence.Get(), turn.token);
  lists_.execute(queue);
  ticket->retired_at = signal_progress(queue);
}

void Bridge::submitted(ID3D12CommandQueue* queue, std::span<ID3D12CommandList* const> lists) noexcept try {
  const std::scoped_lock lock(registry.mutex);
  for (Bridge* bridge : registry.bridges) {
    for (const TicketPointer& ticket : bridge->tickets_) {
      if (ticket->retired_at == 0 && std::ranges::count(lists, ticket->list) != 0)
        bridge->launch(queue, ticket);
    }
  }
} catch (const std::exception&) {
  return;  // out of memory: the wait in the list runs out by itself
}

void Bridge::launch(ID3D12CommandQueue* queue, const TicketPointer& ticket) {
  const std::scoped_lock lock(registry.mutex);
  ticket->list = nullptr;
  ticket->retired_at = signal_progress(queue);
  courier_->take(ticket);
}

std::uint64_t Bridge::signal_progress(ID3D12CommandQueue* queue) {
  const std::scoped_lock lock(registry.mutex);
  // Keeps the values in order if the game changes queues.
  if (std::exchange(last_queue_, queue) != queue && progress_value_ > 0)
    queue->Wait(progress_.fence.Get(), progress_value_);
  queue->Signal(progress_.fence.Get(), ++progress_value_);
  return progress_value_;
}

void Bridge::collect() {
  const std::uint64_t reached = progress_.fence->GetCompletedValue();
  std::vector<TicketPointer> finished;  // freed outside the lock
  const std::scoped_lock lock(registry.mutex);
  std::erase_if(tickets_, [&](const TicketPointer& ticket) {
    if (ticket->retired_at == 0) {
      if (Clock::now() - ticket->recorded_at < longest_unsubmitted) return false;
      if (ticket->slot) recorder_->words(*ticket->slot).refused = ticket->token;
      registry.kept_for_ever.insert({ticket->storage, recorder_});
      follows_ = false;
      return true;
    }
    if (!ticket->delivered || reached < ticket->retired_at) return false;
    if (ticket->slot && !std::exchange(ticket->noted, true)) note_outcome(*ticket);
    // A job that was given up may still be writing its slot.
    if (ticket->job != 0 && relume_pass_poll(engine_.pass().get(), ticket->job, nullptr) == RELUME_PENDING)
      return false;
    finished.push_back(ticket);
    return true;
  });
}

void Bridge::note_outcome(const Ticket& ticket) {
  const auto& [status, report] = ticket.outcome;
  const FlagWords& words = recorder_->words(*ticket.slot);
  const bool is_async = abilities_.mode == RELUME_MODE_ASYNC;
  if (status == RELUME_ERROR_DEVICE && ticket.job != 0)
    log_.line("job {} GPU errors: {}", ticket.job, engine_.pass().statistics().reason);
  if (!is_async && (status == RELUME_TIMED_OUT || (status == RELUME_OK && words.applied != ticket.token))) {
    ++time_outs_;
    if (time_outs_ <= 3 || time_outs_ % 100 == 0) {
      log_.line("inline: {} GPU wait timeouts so far (those frames were shown untouched)", time_outs_);
    }
  }
  if (status != RELUME_OK || report.residual_job == 0) return;
  if (is_async && ticket.epoch == epoch_) newest_ = ticket.slot;
  if (!is_async && !ticket.awaited && latest_report_.job == 0) {
    log_.line("inline: spin used {} iterations for a {:.0f} ms job", words.polls.load(), report.device_ms);
  }
  log_.once("network size {}x{}", report.model_width, report.model_height);
  engine_.log_job(report);
  latest_report_ = report;
}

void Bridge::wait_while_in_flight(const std::function<bool()>& condition, Milliseconds limit) {
  const auto in_flight = [&] {
    const std::scoped_lock lock(registry.mutex);
    return std::ranges::any_of(tickets_, [](const TicketPointer& ticket) { return ticket->retired_at != 0; });
  };
  for (const auto deadline = Clock::now() + limit; condition() && in_flight() && Clock::now() < deadline;
       collect())
    Sleep(1);
}

std::optional<int> Bridge::free_slot() const {
  for (int slot = 0; slot < slot_count; ++slot) {
    const auto uses = [&](const TicketPointer& ticket) {
      return ticket->slot == slot || ticket->borrowed == slot;
    };
    if (newest_ != slot && std::ranges::none_of(tickets_, uses)) return slot;
  }
  return std::nullopt;
}

bool Bridge::is_idle() {
  collect();
  return tickets_.empty();
}

}  // namespace relume::d3d12
