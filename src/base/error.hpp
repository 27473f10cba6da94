#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace relume {

enum class Fault {
  invalid_argument,  // the caller asked for something that makes no sense
  file,              // a file could not be opened, read or written
  format,            // a file's content is not what it should be
  unsupported,       // well formed, but past a limit or not possible on this device
  no_device,
  out_of_memory,
  device,  // the driver reported a failure
};

// The one exception type inside relume. Its message is one line that names the thing and the cause.
class Failure : public std::runtime_error {
 public:
  Failure(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Values>
[[noreturn]] void fail(Fault fault, fmt::format_string<Values...> text, Values&&... values) {
  throw Failure(fault, fmt::format(text, std::forward<Values>(values)...));
}

}  // namespace relume
