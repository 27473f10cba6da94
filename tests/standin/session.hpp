#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

#include "standin/controls.hpp"
#include "support/environment.hpp"

namespace relume::test {

// While it lives, this process's HIP runtime is the stand-in, playing the given chips.
class StandIn {
 public:
  // Whether this build has kernels for the chip, and the stand-in to run them.
  static bool can_play(const std::string& architecture);

  explicit StandIn(const std::string& architectures);
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

  // See standin/controls.hpp. An empty text ends the effect.
  void play_fault(const std::string& fault) const;
  void slow_down(const std::string& kernel_and_milliseconds) const;
  void order_waves(const std::string& order) const;

  [[nodiscard]] standin::Counters counters() const { return *counters_; }

 private:
  const standin::Counters* counters_;
};

// Memory with a file descriptor, in the part of another API's buffer or semaphore.
class SharedFile {
 public:
  explicit SharedFile(std::size_t bytes);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  template <class Element>
  [[nodiscard]] Element* as() const {
    return static_cast<Element*>(address_);
  }

 private:
  int descriptor_;
  std::size_t bytes_;
  void* address_;
};

}  // namespace relume::test

#define SKIP_UNLESS_STANDIN_PLAYS(architecture)       \
  if (!relume::test::StandIn::can_play(architecture)) \
  SKIP_OR_FAIL("radeon", fmt::format("this build has no kernels for {}", architecture))
