#pragma once

#include "plan/device.hpp"

namespace relume::pass {

// Memory that is allocated again only when it has to grow. Its content does not survive that.
class Reservation {
 public:
  enum class Kind { device, staging };

  void reserve(Device& device, std::size_t bytes, Kind kind = Kind::device) {
    if (holds(bytes)) return;
    *this = {};  // first, so that the old and the new are not held together
    memory_ = kind == Kind::staging ? device.allocate_staging(bytes) : device.allocate(bytes);
    bytes_ = bytes;
  }

  [[nodiscard]] bool holds(std::size_t bytes) const { return bytes <= bytes_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }
  template <class Value>
  [[nodiscard]] Value* as() const {
    return reinterpret_cast<Value*>(memory_.get());
  }

 private:
  Memory memory_;
  std::size_t bytes_ = 0;
};

// The host's copy of a small struct that kernels write.
template <class Value>
class Readback {
 public:
  explicit Readback(Device& device) : copy_(device.allocate_staging(sizeof(Value))) {}

  void record(Commands& commands, const Value* on_device) {
    commands.download(copy_.get(), on_device, sizeof(Value));
  }
  // Once those commands have run.
  [[nodiscard]] const Value& value() const { return *reinterpret_cast<const Value*>(copy_.get()); }

 private:
  Memory copy_;
};

}  // namespace relume::pass
