#pragma once

#include <relume/relume.h>

#include <string>
#include <string_view>

// How the pass speaks to its caller: statuses with a message, and the log.
namespace relume::pass {

struct Status {
  relume_status code = RELUME_OK;
  std::string message;  // empty for RELUME_OK
};

// Inside a catch block: what was thrown, as a status.
Status current_failure() noexcept;

void set_log(relume_log_callback callback, void* user);
void log(relume_log_level level, const std::string& message);

// Cuts the text short if it must, between characters.
void copy_text(char* to, std::size_t capacity, std::string_view text);

}  // namespace relume::pass
