#include "vulkan/transport.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "common/dlssnr_on_amd_lines.hpp"
#include "vulkan/session.hpp"

namespace relume::vulkan {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_inline_slots = 3;
constexpr std::size_t most_async_slots = 8;       // frames in flight, and a job and a result for each window
constexpr std::size_t smallest_buffer = 8 << 20;  // holds 1080p

const char* describe(Route route) {
  switch (route) {
    case Route::semaphores: return "ordered by timeline semaphores";
    case Route::hand_over: return "handed over on the CPU";
    default: return "through host memory";
  }
}

void capture(ImageCopier& copier, const Presented& image, Waits& waits) {
  copier.capture(image, waits.semaphores);
  waits.semaphores = {};
}

// Without `settings`, the image stays as it is.
void restore(ImageCopier& copier, const Presented& image, const hosts::Settings* settings,
             const ImageCopier* source, Waits& waits) {
  const Picture& picture = image.swapchain->picture;
  VkSemaphore presentable = image.swapchain->presentable.at(image.index).get();
  copier.restore(settings != nullptr ? untouched_columns(*settings, picture) : picture.extent.width, source,
                 presentable);
  waits.replace_with(presentable);
}

}  // namespace

Transport::Transport(const Gpu& gpu, const hosts::View& first_view)
    : gpu_(gpu), device_(first_view.device()), merge_(gpu) {
  std::string why_copies = device_->why_copies;
  if (why_copies.empty() && !gpu.adapter.exports_memory) why_copies = "the Vulkan driver exports no memory";
  if (!why_copies.empty()) {
    session().log().once("interop: {}", why_copies);
    route_ = Route::host_copies;
  } else if (!gpu.adapter.exports_timelines || !first_view.settings().shared_semaphores) {
    route_ = Route::hand_over;
  }
}

void Transport::enhance(const std::shared_ptr<hosts::View>& view, const Presented& image, Waits& waits) {
  Window& window = windows_[image.swapchain->surface];
  if (window.view.lock() != view || window.picture != image.swapchain->picture) {
    window = {.view = view, .picture = image.swapchain->picture, .task = window.task};
  }
  if (view->mode() == RELUME_MODE_ASYNC) {
    enhance_async(view, window, image, waits);
  } else {
    enhance_inline(view, window, image, waits);
  }
}

void Transport::enhance_inline(const std::shared_ptr<hosts::View>& view, Window& window,
                               const Presented& image, Waits& waits) {
  const SlotPointer slot = free_slot(*view, window.picture.bytes());
  ImageCopier& copier = *slot->copier;
  relume_frame frame = frame_of(*view, window.picture);
  frame.colour = copier.colour(window.picture);
  frame.result = copier.has_semaphores() ? copier.result(window.picture) : frame.colour;
  copier.add_depth(frame, image);

  // Allocates for a new size outside any job, whose wait limit it would break.
  const relume_settings& look = view->settings().look;
  if (const Window::Needs needs{look.model_resolution, look.passes, image.depth != nullptr};
      needs != window.prepared) {
    if (view->mode() == RELUME_MODE_INLINE && view->pass().statistics().in_flight != 0) return;
    view->pass().prepare(frame);
    window.prepared = needs;
  }

  capture(copier, image, waits);
  slot->view = view;
  bool enhanced = false;
  attempt([&] {
    enhanced = copier.has_semaphores() ? run_with_semaphores(*slot, frame) : run_by_hand(*slot, frame);
  });
  restore(copier, image, enhanced ? &view->settings() : nullptr, copier.has_semaphores() ? &copier : nullptr,
          waits);
}

// Whether the program's queue may wait for the job.
bool Transport::run_with_semaphores(FrameSlot& slot, relume_frame& frame) {
  slot.copier->order(frame);
  slot.job = slot.view->pass().submit(frame);
  if (slot.job == 0) return false;
  slot.view->sent();
  // The queue would wait for ever on a job that fails or sticks. This gives that wait its bound.
  slot.task = worker_.post([view = slot.view, job = slot.job, &copier = *slot.copier] {
    api::Outcome outcome;
    outcome.status = relume_pass_wait(view->pass().get(), job, &outcome.report);
    if (outcome.status != RELUME_OK) copier.release_restore();
    attempt([&] { view->finished(outcome); });
  });
  // Vulkan wants every signal that a present depends on to be submitted before it.
  return relume_pass_flush(slot.view->pass().get(), slot.job) == RELUME_OK;
}

// Whether the buffer holds the result.
bool Transport::run_by_hand(FrameSlot& slot, const relume_frame& frame) {
  hosts::View& view = *slot.view;
  if (!slot.copier->wait_for_capture(wait_limit(view))) {
    fail(Fault::device, "the program took over {} ms to draw a frame; such frames stay as they are",
         std::chrono::duration_cast<std::chrono::milliseconds>(wait_limit(view)).count());
  }
  slot.job = view.pass().submit(frame);
  if (slot.job == 0) return false;
  view.sent();
  api::Outcome outcome;
  outcome.status = relume_pass_wait(view.pass().get(), slot.job, &outcome.report);
  view.finished(outcome);
  return outcome.status == RELUME_OK;
}

// Nothing here waits. Whenever the pass is free it gets a copy of the frame, and each frame gets the change
// that the newest finished job made.
void Transport::enhance_async(const std::shared_ptr<hosts::View>& view, Window& window,
                              const Presented& image, Waits& waits) {
  const auto now = std::chrono::steady_clock::now();
  const bool paused = now - std::exchange(window.presented_at, now) > longest_pause;
  relume_frame frame = frame_of(*view, window.picture, paused ? RELUME_FRAME_RESET : 0);
  if ((frame.flags & RELUME_FRAME_RESET) != 0) window.coming = window.newest = nullptr;
  const bool pass_is_free = worker_.is_done(window.task);
  if (pass_is_free && window.coming) {
    window.newest = window.coming->has_result ? window.coming : nullptr;
    window.coming = nullptr;
  }

  const SlotPointer shown = window.newest ? free_slot(*view, window.picture.bytes()) : nullptr;
  // Without a slot for the job, the frame can still be shown.
  if (pass_is_free)
    attempt([&] {
      const SlotPointer slot = free_slot(*view, window.picture.bytes());
      frame.colour = slot->copier->colour(window.picture);
      frame.result = slot->copier->result(window.picture);
      slot->copier->add_depth(frame, image);
      capture(*slot->copier, image, waits);
      if (!shown) restore(*slot->copier, image, nullptr, nullptr, waits);
      window.task = slot->task = worker_.post([view, frame, &slot = *slot] {
        api::Outcome outcome{RELUME_TIMED_OUT};
        if (slot.copier->wait_for_capture(patience)) {
          outcome.status = relume_pass_run(view->pass().get(), &frame, &outcome.report);
        }
        slot.has_result = outcome.status == RELUME_OK;
        attempt([&] { view->finished(outcome); });
      });
      window.coming = slot;
      view->sent();
    });
  if (!shown) return;
  shown->source = window.newest;
  capture(*shown->copier, {image.queue, image.swapchain, image.index}, waits);
  restore(*shown->copier, image, &view->settings(), window.newest->copier.get(), waits);
}

void Transport::collect() {
  for (const SlotPointer& slot : slots_) {
    if (slot->source && slot->copier->wait_for_restore(0s)) slot->source = nullptr;
    if (!slot->view) continue;
    if (slot->job != 0 && relume_pass_poll(slot->view->pass().get(), slot->job, nullptr) == RELUME_PENDING)
      continue;
    slot->view = nullptr;
    slot->job = 0;
  }
}

// Buffers are kept, and grow by doubling, because some HIP runtimes never give imported memory back.
Transport::SlotPointer Transport::free_slot(const hosts::View& view, std::size_t bytes) {
  const auto is_free = [&](const SlotPointer& slot) {
    return slot.use_count() == 1 && !slot->view && !slot->source && worker_.is_done(slot->task) &&
           slot->copier->wait_for_restore(0s);
  };
  const bool is_async = view.mode() == RELUME_MODE_ASYNC;
  auto slot = std::ranges::find_if(slots_, is_free);
  if (slot == slots_.end() && slots_.size() < (is_async ? most_async_slots : most_inline_slots)) {
    slot = slots_.insert(slot, std::make_shared<FrameSlot>(make_copier(bytes)));
  }
  if (slot == slots_.end() && !is_async && slots_.front()->copier->wait_for_restore(wait_limit(view))) {
    if (slots_.front()->job != 0) worker_.wait(slots_.front()->task);  // which the wait limit bounds
    collect();
    slot = std::ranges::find_if(slots_, is_free);
  }
  if (slot == slots_.end()) fail(Fault::device, hosts::lines::too_many_frames);
  if ((*slot)->copier->capacity() < bytes) (*slot)->copier = make_copier(bytes);
  slots_.splice(slots_.end(), slots_, slot);
  log_route(view.mode());
  return *slot;
}

std::unique_ptr<ImageCopier> Transport::make_copier(std::size_t bytes) {
  const std::size_t capacity = std::bit_ceil(std::max(bytes, smallest_buffer));
  while (true) {
    try {
      return std::make_unique<ImageCopier>(gpu_, merge_, device_->device, route_, capacity);
    } catch (const std::exception& error) {
      if (route_ == Route::host_copies) throw;
      session().log().once("interop: {}", error.what());
      route_ = route_ == Route::semaphores ? Route::hand_over : Route::host_copies;
    }
  }
}

void Transport::log_route(relume_mode mode) {
  const std::pair now{route_, mode};
  if (std::exchange(logged_, now) == now) return;
  const char* order = mode == RELUME_MODE_ASYNC ? "the newest finished result is applied" : describe(route_);
  if (route_ == Route::host_copies) {
    session().log().once(hosts::lines::copied, hosts::name_of(mode), order);
  } else {
    session().log().once(hosts::lines::shared, hosts::name_of(mode), order);
  }
}

void Transport::finish_copies() const {
  for (const SlotPointer& slot : slots_) std::ignore = slot->copier->wait_for_restore(patience);
}

}  // namespace relume::vulkan
