#include "windows/d3d12/courier.hpp"

namespace relume::d3d12 {

Courier::Courier(api::Pass& pass, relume_mode mode, std::shared_ptr<Recorder> recorder,
                 ComPtr<ID3D12Fence> progress)
    : pass_(pass),
      mode_(mode),
      recorder_(std::move(recorder)),
      progress_(std::move(progress)),
      thread_([this] { work(); }) {}

Courier::~Courier() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Courier::take(std::shared_ptr<Ticket> ticket) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(std::move(ticket));
  changed_.notify_one();
}

void Courier::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const std::shared_ptr<Ticket> ticket = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    if (ticket->slot) deliver(*ticket);
    ticket->delivered = true;
    lock.lock();
  }
}

// Inline, the pass waits by itself, on the device.
bool Courier::wait_for_capture(const Ticket& ticket) const {
  if (mode_ == RELUME_MODE_INLINE) return true;
  if (mode_ == RELUME_MODE_ASYNC) return wait_for(progress_.Get(), ticket.retired_at, longest_gpu_wait);
  const auto captured = [&] { return recorder_->words(*ticket.slot).captured == ticket.token; };
  const auto is_over = [&] { return captured() || progress_->GetCompletedValue() >= ticket.retired_at; };
  for (const auto deadline = Clock::now() + longest_gpu_wait; !is_over() && Clock::now() < deadline;)
    Sleep(1);
  return captured();
}

// Through the C API, which logs its failures and throws none.
void Courier::deliver(Ticket& ticket) {
  relume_status& status = ticket.outcome.status;
  status = wait_for_capture(ticket) ? relume_pass_submit(pass_.get(), &ticket.frame, &ticket.job)
                                    : RELUME_TIMED_OUT;
  if (status == RELUME_OK) status = relume_pass_wait(pass_.get(), ticket.job, &ticket.outcome.report);

  if (status == RELUME_OK) return ticket.storage->mark_done(*ticket.slot, ticket.token);
  recorder_->words(*ticket.slot).refused = ticket.token;
  if (ticket.awaited) ticket.awaited->Signal(ticket.token);
}

}  // namespace relume::d3d12
