#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "standin/controls.hpp"
#include "standin/status.hpp"

// The state that the stand-in's entry points share.
namespace relume::standin {

std::string setting(const char* name);
bool plays_fault(std::string_view fault);
std::vector<std::string> architectures();

int current_device();
// HIP's current device belongs to a thread, which is easy to forget.
void require_current(int device);

void count(std::int64_t Counters::* counter, std::int64_t change);

// A base for what is counted in Counters::handles.
struct Handle {
  Handle() { count(&Counters::handles, 1); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { count(&Counters::handles, -1); }

  const int device = current_device();
};

// Refuses a range that is not inside one allocation which the current device can reach.
void require_allocated(const void* address, std::size_t bytes);

}  // namespace relume::standin
