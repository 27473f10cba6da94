#include "pass/async_processor.hpp"

#include <algorithm>
#include <utility>

namespace relume::pass {

AsyncProcessor::AsyncProcessor(Device& device, Queue& queue, std::shared_ptr<const Weights> weights,
                               float blend_scale)
    : device_(device),
      queue_(queue),
      network_queue_(device.make_queue()),
      pipeline_(device, *network_queue_, std::move(weights), blend_scale),
      thread_([this] { run_network_lane(); }) {}

AsyncProcessor::~AsyncProcessor() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return lane_ != Lane::working; });
  lane_ = Lane::closing;
  lock.unlock();
  changed_.notify_all();
  thread_.join();
}

void AsyncProcessor::Residual::reserve(Device& device, Size new_size) {
  pixels.reserve(device, new_size.area() * sizeof(frame::Half4));
  readings.reserve(device, sizeof(frame::Readings));
  size = new_size;
}

void AsyncProcessor::collect() {
  const std::lock_guard lock(mutex_);
  lane_is_free_ = lane_ != Lane::working;
  if (lane_ != Lane::done) return;
  lane_ = Lane::idle;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  std::swap(newest_, making_);
}

void AsyncProcessor::reserve(const Frame& frame) {
  collect();
  if (!lane_is_free_) return;
  for (const Role role : input_roles) {
    if (frame.has(role)) copies_[role].reserve(device_, span_bytes(frame.images[role]));
  }
}

void AsyncProcessor::warm_up(const Frame& frame) {
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return lane_ != Lane::working; });
  }
  reserve(frame);
  for (Residual* kept : {&making_, &newest_}) {
    kept->epoch = 0;
    kept->reserve(device_, frame.model_size());
  }
  pipeline_.warm_up(frame);
}

void AsyncProcessor::capture(const Frame& frame) {
  captured_ = frame;
  captured_.continuity = missed_;
  making_.epoch = epoch_;
  for (const Role role : input_roles) {
    if (!frame.has(role)) continue;
    captured_.images[role].pixels = copies_[role].as<std::byte>();
    queue_.copy(captured_.images[role].pixels, frame.images[role].pixels, span_bytes(frame.images[role]));
  }
}

void AsyncProcessor::enqueue(const Frame& frame, const frame::Outputs& outputs) {
  resets_ = !previous_ || frame.continuity == Continuity::reset || frame.breaks_with(*previous_);
  previous_ = frame;
  if (resets_) ++epoch_;
  missed_ = std::max(missed_, resets_ ? Continuity::reset : frame.continuity);
  if (lane_is_free_) capture(frame);

  if (newest_.epoch == epoch_) {
    enqueue_export(queue_, frame, outputs, newest_.map(), newest_.readings.as<frame::Readings>());
  } else {
    enqueue_export(queue_, frame, outputs);
  }
}

relume_report AsyncProcessor::conclude(bool inputs_arrived) {
  if (lane_is_free_ && inputs_arrived) {
    missed_ = Continuity::unbroken;
    const std::lock_guard lock(mutex_);
    lane_ = Lane::working;
    changed_.notify_all();
  } else {
    missed_ = std::max(missed_, Continuity::gap);
  }
  relume_report report = inputs_arrived && newest_.epoch == epoch_ ? newest_.report : relume_report_init();
  report.flags =
      (report.flags & ~RELUME_REPORT_RESET) | RELUME_REPORT_ASYNC | (resets_ ? RELUME_REPORT_RESET : 0);
  return report;
}

void AsyncProcessor::run_network_lane() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return lane_ == Lane::working || lane_ == Lane::closing; });
    if (lane_ == Lane::closing) return;
    lock.unlock();
    try {
      making_.reserve(device_, captured_.model_size());
      pipeline_.reserve(captured_);
      pipeline_.enqueue_into(captured_, making_.map());
      network_queue_->copy(making_.readings.as<std::byte>(), pipeline_.readings(), sizeof(frame::Readings));
      pipeline_.fetch_readings();
      network_queue_->finish();
      making_.report = pipeline_.conclude(true);
    } catch (...) {
      failure_ = std::current_exception();
    }
    lock.lock();
    lane_ = Lane::done;
    changed_.notify_all();
  }
}

}  // namespace relume::pass
