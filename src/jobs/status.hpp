#pragma once

#include <relume/relume.h>

#include <stdexcept>
#include <string>
#include <string_view>

// How the pass speaks to its caller: statuses with a message, and the log.
namespace relume::jobs {

struct Status {
  relume_status code = RELUME_OK;
  std::string message;  // empty for RELUME_OK
};

// Throws a status on, from one queue to another.
struct PassedOn : std::runtime_error {
  explicit PassedOn(const Status& status) : std::runtime_error(status.message), code(status.code) {}
  relume_status code;
};

// Inside a catch block: what was thrown, as a status.
Status current_failure() noexcept;

void set_log(relume_log_callback callback, void* user);
void log(relume_log_level level, const std::string& message);

// Cuts the text short if it must, between characters.
void copy_text(char* to, std::size_t capacity, std::string_view text);

}  // namespace relume::jobs
