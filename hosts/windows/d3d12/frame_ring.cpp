#include "windows/d3d12/frame_ring.hpp"

#include <algorithm>

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::d3d12 {
namespace {

namespace lines = hosts::lines;

// Never destroyed: other threads may submit while the process ends.
struct Registry {
  std::recursive_mutex mutex;  // a wrapper's Signal may submit lists of its own
  std::set<FrameRing*> rings;
};
Registry& registry = *new Registry;

void log_route(hosts::Log& log, const Interop& interop, relume_mode mode) {
  const char* meaning = mode == RELUME_MODE_ASYNC    ? "the newest finished residual is applied"
                        : mode == RELUME_MODE_INLINE ? "each frame waits for its residual"
                                                     : "each frame waits up to 20 s";
  log.once(fmt::runtime(interop.shares_memory ? lines::shared : lines::copied), hosts::name_of(mode),
           meaning);
}

}  // namespace

FrameRing::FrameRing(std::shared_ptr<const Interop> interop, hosts::Log& log)
    : Ring(std::move(interop)),
      log_(log),
      recorder_(interop_->device.Get(), interop_->shaders),
      progress_(make_fence(interop_->device.Get())),
      submitter_(recorder_, progress_.Get()) {
  const std::scoped_lock lock(registry.mutex);
  registry.rings.insert(this);
}

FrameRing::~FrameRing() {
  const std::scoped_lock lock(registry.mutex);
  registry.rings.erase(this);
}

Texture FrameRing::enhance_in_list(CommandList* list, const std::shared_ptr<hosts::View>& view, Scene scene) {
  {
    // A view has one frame in a list, so the game has reset this list without submitting it.
    const std::scoped_lock lock(registry.mutex);
    std::erase_if(frames_, [&](const FramePointer& earlier) {
      if (earlier->list == list) submitter_.leave_out(*earlier);
      return earlier->list == list;
    });
  }
  const FramePointer frame = admit(view, scene);
  record(list, *frame, scene);
  const std::scoped_lock lock(registry.mutex);
  frame->list = list;
  const bool has_result = view->mode() != RELUME_MODE_ASYNC || frame->borrowed;
  return has_result ? storage_->substitute_for(scene) : Texture{};
}

void FrameRing::enhance_at_present(ID3D12CommandQueue* queue, OwnLists& lists,
                                   const std::shared_ptr<hosts::View>& view, Scene scene) {
  const FramePointer frame = admit(view, scene);
  if (view->mode() == RELUME_MODE_INLINE && shares_fences())
    return record_with_fences(queue, lists, frame, scene);
  record(lists.begin(), *frame, scene);
  lists.execute(queue);
  launch(queue, frame);
}

FrameRing::FramePointer FrameRing::admit(const std::shared_ptr<hosts::View>& view, Scene& scene) {
  collect();
  const relume_mode mode = view->mode();
  if (mode != RELUME_MODE_ASYNC && !interop_->can_wait) {
    fail(Fault::device,
         "no flag gets through to this GPU, so frames cannot wait for the pass; try Mode=async");
  }
  const SlotLayout layout = SlotLayout::of(scene);
  const SlotLayout largest = announce_largest(scene);
  view->complete(scene.frame);
  if (prepared_view_.lock() != view || storage_->largest != largest || storage_->place != scene.place ||
      prepared_resolution_ != view->settings().look.model_resolution) {
    prepare(view, scene, largest);
  }
  if (mode == RELUME_MODE_OFFLINE) collect_until([&] { return free_slot() || !is_running(); });
  if (frames_.size() >= Recorder::most_frames || (mode != RELUME_MODE_ASYNC && !free_slot())) {
    fail(Fault::device, lines::too_many_frames);
  }

  const auto now = Clock::now();
  const bool paused = now - std::exchange(last_frame_at_, now) > longest_pause;
  if (paused && mode == RELUME_MODE_ASYNC) scene.frame.flags |= RELUME_FRAME_GAP;
  if (paused || (scene.frame.flags & RELUME_FRAME_RESET) != 0) {
    ++epoch_;
    newest_.reset();
  }
  auto frame = std::make_shared<FrameSlot>();
  frame->view = view;
  frame->storage = storage_;
  frame->slot = free_slot();
  frame->borrowed = newest_;
  frame->token = ++token_;
  frame->epoch = epoch_;
  frame->frame = scene.frame;
  frame->recorded_at = now;
  if (frame->slot) {
    storage_->slots->place(frame->frame, *frame->slot, layout);
    view->sent();
  }
  const std::scoped_lock lock(registry.mutex);
  return frames_.emplace_back(std::move(frame));
}

// Everything is allocated here, so that no wait is recorded for work that is not ready.
void FrameRing::prepare(const std::shared_ptr<hosts::View>& view, const Scene& scene,
                        const SlotLayout& largest) {
  // The pass would wait for its jobs, and one may be stuck.
  if (view->mode() == RELUME_MODE_OFFLINE) collect_until([&] { return !is_running(); });
  if (is_running())
    fail(Fault::device, "waiting for earlier frames to end, after a change of size or settings");

  prepared_view_.reset();
  if (!storage_ || storage_->largest != largest || storage_->place != scene.place) {
    // Some drivers never give imported memory back, so it grows in few, large steps.
    ID3D12Device* device = interop_->device.Get();
    std::shared_ptr<Slots> slots = storage_ ? storage_->slots : nullptr;
    if (const std::size_t had = slots ? slots->slot_bytes() : 0; had < largest.bytes)
      slots = std::make_shared<Slots>(device, interop_->importer(),
                                      std::max<std::size_t>(largest.bytes, had * 3 / 2));
    storage_ = std::make_shared<Storage>(device, slots, largest, scene.place);
  }
  relume_frame frame = scene.frame;
  storage_->slots->place(frame, 0, largest);
  view->pass().prepare(frame);
  prepared_view_ = view;
  prepared_resolution_ = view->settings().look.model_resolution;
  ++epoch_;
  newest_.reset();
  log_route(log_, *interop_, view->mode());
  log_staging(log_, scene, largest);
}

void FrameRing::record(CommandList* list, FrameSlot& frame, const Scene& scene) {
  const hosts::Settings& settings = frame.view->settings();
  const Slots& slots = *storage_->slots;
  const relume_mode mode = frame.view->mode();
  recorder_.stage(list, *storage_, scene, frame.slot);
  if (mode == RELUME_MODE_ASYNC) {
    if (!frame.borrowed) return;
    recorder_.trust(list, slots);
    recorder_.apply(list, *storage_, scene, *frame.borrowed, settings);
    return;
  }
  const int slot = *frame.slot;
  if (interop_->shares_memory) {
    if (mode == RELUME_MODE_INLINE)
      frame.frame.wait = slots.flag(slot, SlotLayout::captured_flag, frame.token);
    frame.frame.signal = slots.flag(slot, SlotLayout::done_flag, frame.token);
  }
  // The CPU's clock ends an inline wait. Counted polls end it if the CPU's answer does not get through.
  const Wait wait = mode == RELUME_MODE_OFFLINE
                        ? interop_->wait_of(offline_wait, 256)
                        : interop_->wait_of(Milliseconds(settings.wait_limit_ms * 3 / 2), 64);
  recorder_.announce(list, slots, slot, frame.token);
  recorder_.await(list, slots, slot, frame.token, wait);
  recorder_.apply(list, *storage_, scene, {slot, scene.colour.size}, settings);
}

bool FrameRing::shares_fences() {
  if (!interop_->shares_memory || std::exchange(tried_fences_, true)) return !fences_.empty();
  try {
    // One for each slot, so that a late job's signal cannot take a later frame's value back.
    std::vector<SharedFence> fences(slot_count + 1);
    for (SharedFence& shared : fences) {
      shared.fence = make_fence(interop_->device.Get(), D3D12_FENCE_FLAG_SHARED);
      shared.handle = share(interop_->device.Get(), shared.fence.Get());
      shared.semaphore = api::Semaphore(*interop_->importer(), RELUME_SEMAPHORE_D3D12_FENCE,
                                        reinterpret_cast<std::intptr_t>(shared.handle.get()));
    }
    fences_ = std::move(fences);
  } catch (const std::exception& error) {
    log_.line("interop: no shared fences ({}); using flags at Present too", error.what());
  }
  return !fences_.empty();
}

void FrameRing::record_with_fences(ID3D12CommandQueue* queue, OwnLists& lists, const FramePointer& frame,
                                   const Scene& scene) {
  const Slots& slots = *storage_->slots;
  const int slot = *frame->slot;
  const std::uint32_t token = frame->token;
  CommandList* list = lists.begin();
  recorder_.stage(list, *storage_, scene, slot);
  recorder_.announce(list, slots, slot, token);
  lists.execute(queue);

  list = lists.begin();
  recorder_.await(list, slots, slot, token, {});
  recorder_.apply(list, *storage_, scene, {slot, scene.colour.size}, frame->view->settings());

  const SharedFence& captured = fences_.back();
  const SharedFence& done = fences_[slot];
  frame->frame.wait = {.semaphore = captured.semaphore.get(), .value = token};
  frame->frame.signal = slots.flag(slot, SlotLayout::done_flag, token);
  frame->frame.signal.semaphore = done.semaphore.get();
  frame->awaited = done.fence;
  queue->Signal(captured.fence.Get(), token);
  const std::scoped_lock lock(registry.mutex);
  submitter_.take(frame);
  queue->Wait(done.fence.Get(), token);
  lists.execute(queue);
  frame->retired_at = signal_progress(queue);
}

void FrameRing::submitted(ID3D12CommandQueue* queue, std::span<ID3D12CommandList* const> lists) noexcept try {
  const std::scoped_lock lock(registry.mutex);
  for (FrameRing* ring : registry.rings) {
    for (const FramePointer& frame : ring->frames_) {
      if (std::ranges::count(lists, frame->list) != 0) ring->launch(queue, frame);
    }
  }
} catch (const std::exception&) {
  return;  // out of memory: the wait in the list runs out by itself
}

void FrameRing::launch(ID3D12CommandQueue* queue, const FramePointer& frame) {
  const std::scoped_lock lock(registry.mutex);
  frame->list = nullptr;
  frame->retired_at = signal_progress(queue);
  submitter_.take(frame);
}

std::uint64_t FrameRing::signal_progress(ID3D12CommandQueue* queue) {
  // Keeps the values in order if the game changes queues.
  if (std::exchange(last_queue_, queue) != queue && progress_value_ > 0) {
    queue->Wait(progress_.Get(), progress_value_);
  }
  queue->Signal(progress_.Get(), ++progress_value_);
  return progress_value_;
}

void FrameRing::collect() {
  const std::uint64_t reached = progress_->GetCompletedValue();
  std::vector<FramePointer> ended;  // freed outside the lock
  const std::scoped_lock lock(registry.mutex);
  const auto has_ended = [&](FrameSlot& frame) {
    if (frame.retired_at == 0) {
      if (Clock::now() - frame.recorded_at < longest_unsubmitted) return false;
      if (frame.slot) recorder_.words(*frame.slot).refused = frame.token;
      unsubmitted_.insert(frame.storage);
      submitter_.leave_out(frame);
      return true;
    }
    if (reached < frame.retired_at) return false;
    frame.borrowed.reset();
    if (!frame.delivered) return false;
    if (frame.slot && !std::exchange(frame.noted, true)) note_outcome(frame);
    // A job that was given up may still be writing its slot.
    return frame.job == 0 || relume_pass_poll(frame.view->pass().get(), frame.job, nullptr) != RELUME_PENDING;
  };
  std::ranges::copy_if(frames_, std::back_inserter(ended),
                       [&](const auto& frame) { return has_ended(*frame); });
  for (const FramePointer& frame : ended) std::erase(frames_, frame);
}

void FrameRing::note_outcome(const FrameSlot& frame) {
  api::Outcome outcome = frame.outcome;
  const FlagWords& words = recorder_.words(*frame.slot);
  if (outcome.status == RELUME_ERROR_DEVICE && frame.job != 0) {
    log_.line(lines::job_failed, frame.job, "an earlier line has the cause");
  }
  if (frame.view->mode() == RELUME_MODE_ASYNC) {
    if (outcome.status == RELUME_SKIPPED) return;
    if (outcome.status == RELUME_OK && frame.epoch == epoch_) {
      const relume_image& residual = frame.frame.residual;
      newest_ = {*frame.slot, {static_cast<int>(residual.width), static_cast<int>(residual.height)}};
    }
    return frame.view->finished(outcome);
  }
  if (outcome.status == RELUME_OK && words.applied != frame.token) outcome.status = RELUME_TIMED_OUT;
  if (outcome.status == RELUME_TIMED_OUT) {
    ++time_outs_;
    if (time_outs_ <= 3 || time_outs_ % 100 == 0) log_.line(lines::time_outs, time_outs_);
  }
  if (outcome.status == RELUME_OK && !frame.awaited && !std::exchange(logged_spin_, true)) {
    log_.line(lines::spin, words.polls.load(), outcome.report.device_ms);
  }
  frame.view->finished(outcome);
}

bool FrameRing::is_running() const {
  const std::scoped_lock lock(registry.mutex);
  return std::ranges::any_of(frames_, [](const FramePointer& frame) { return frame->retired_at != 0; });
}

void FrameRing::collect_until(const std::function<bool()>& condition) {
  const auto collected = [&] {
    collect();
    return condition();
  };
  poll_until(collected, offline_wait);
}

std::optional<int> FrameRing::free_slot() const {
  for (int slot = 0; slot < slot_count; ++slot) {
    const auto lies_there = [&](const std::optional<Residual>& residual) {
      return residual && residual->slot == slot;
    };
    const auto uses = [&](const FramePointer& frame) {
      return frame->slot == slot || lies_there(frame->borrowed);
    };
    if (!lies_there(newest_) && std::ranges::none_of(frames_, uses)) return slot;
  }
  return std::nullopt;
}

}  // namespace relume::d3d12
