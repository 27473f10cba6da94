#include "jobs/status.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <new>

#include "base/error.hpp"

namespace relume::jobs {
namespace {

relume_status code_of(Fault fault) {
  switch (fault) {
    case Fault::invalid_argument: return RELUME_ERROR_ARGUMENT;
    case Fault::file: return RELUME_ERROR_FILE;
    case Fault::format: return RELUME_ERROR_FORMAT;
    case Fault::unsupported: return RELUME_ERROR_UNSUPPORTED;
    case Fault::no_device: return RELUME_ERROR_NO_DEVICE;
    case Fault::out_of_memory: return RELUME_ERROR_MEMORY;
    case Fault::device: return RELUME_ERROR_DEVICE;
  }
  return RELUME_ERROR_INTERNAL;
}

Status translate_current_exception() {
  try {
    throw;
  } catch (const Failure& failure) {
    return {code_of(failure.fault()), failure.what()};
  } catch (const PassedOn& failure) {
    return {failure.code, failure.what()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {RELUME_ERROR_FILE, error.what()};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {RELUME_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {RELUME_ERROR_INTERNAL, "an unknown exception"};
  }
}

std::mutex log_mutex;
relume_log_callback log_callback = nullptr;
void* log_user = nullptr;

}  // namespace

Status current_failure() noexcept {
  try {
    return translate_current_exception();
  } catch (...) {
    return {RELUME_ERROR_MEMORY, "out of memory"};  // short enough to need no allocation
  }
}

void set_log(relume_log_callback callback, void* user) {
  const std::lock_guard lock(log_mutex);
  log_callback = callback;
  log_user = user;
}

void log(relume_log_level level, const std::string& message) {
  const std::lock_guard lock(log_mutex);
  if (log_callback != nullptr) log_callback(log_user, level, message.c_str());
}

void copy_text(char* to, std::size_t capacity, std::string_view text) {
  std::size_t length = std::min(text.size(), capacity - 1);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  *std::copy_n(text.begin(), length, to) = '\0';
}

}  // namespace relume::jobs
