#include "standin/stream.hpp"

#include <map>
#include <memory>

namespace relume::standin {
namespace {

using Streams = std::map<Stream*, std::shared_ptr<Stream>>;

std::mutex streams_mutex;

// Never destroyed: the application may use its streams while it exits.
Streams& streams() {
  static auto* all = new Streams;
  return *all;
}

Streams streams_now() {
  const std::scoped_lock lock(streams_mutex);
  return streams();
}

}  // namespace

Stream::Stream() : worker_([this] { serve(); }) {}

Stream::~Stream() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

void Stream::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return closing_ || !work_.empty(); });
    if (work_.empty()) return;
    if (status_ == abi::success) {
      const std::function<void()> next = std::move(work_.front());
      lock.unlock();
      const abi::Status status = answer(next);
      lock.lock();
      status_ = status;
    }
    work_.pop_front();
    changed_.notify_all();
  }
}

void Stream::enqueue(std::function<void()> work) {
  require_current(device);
  require_healthy();
  const std::scoped_lock lock(mutex_);
  work_.push_back(std::move(work));
  changed_.notify_all();
}

void Stream::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return work_.empty(); });
}

bool Stream::idle() {
  const std::scoped_lock lock(mutex_);
  return work_.empty();
}

void Stream::require_healthy() {
  const std::scoped_lock lock(mutex_);
  require(!plays_fault("lost"), illegal_address);
  require(status_ == abi::success, status_);
}

RELUME_HIP_ENTRY abi::Status hipStreamCreateWithFlags(Stream** result, unsigned /*flags*/) {
  return answer([&] {
    const auto stream = std::make_shared<Stream>();
    const std::scoped_lock lock(streams_mutex);
    streams()[stream.get()] = stream;
    *result = stream.get();
  });
}

RELUME_HIP_ENTRY abi::Status hipStreamDestroy(Stream* stream) {
  return answer([&] {
    stream->wait_until_idle();
    const std::scoped_lock lock(streams_mutex);
    streams().erase(stream);
  });
}

RELUME_HIP_ENTRY abi::Status hipStreamQuery(Stream* stream) {
  return answer([&] {
    stream->require_healthy();
    require(stream->idle(), abi::not_ready);
  });
}

RELUME_HIP_ENTRY abi::Status hipDeviceSynchronize() {
  return answer([&] {
    for (const auto& [address, stream] : streams_now()) {
      if (stream->device == current_device()) stream->wait_until_idle();
    }
    require(!plays_fault("lost"), illegal_address);
  });
}

}  // namespace relume::standin
