#pragma once

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"
#include "jobs/status.hpp"

struct relume_vulkan_device;
struct relume_vulkan_images;

// What every C function does with its arguments and its failures.
namespace relume::jobs {

// No std::string: MinGW frees a thread's storage before it runs the destructors.
inline thread_local char last_message[2048];

// Runs a C function's body, which returns a Status or nothing.
template <class Body>
relume_status guarded(Body body) noexcept {
  std::fenv_t callers{};  // its traps and its rounding are not ours
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  Status status;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      status = body();
    }
  } catch (...) {
    status = current_failure();
  }
  std::fesetenv(&callers);
  if (status.code != RELUME_OK) copy_text(last_message, sizeof last_message, status.message);
  return status.code;
}

template <class Value>
Value& required(Value* pointer, const char* name) {
  if (pointer == nullptr) fail(Fault::invalid_argument, "{} is NULL", name);
  if constexpr (requires { pointer->context->mark; }) pointer->context->mark.check();
  return *pointer;
}

// An inherited handle is left as it is, since its end would wait for threads that the child does not have.
template <class Handle>
void release(Handle* handle) {
  if (handle != nullptr && !handle->context->mark.is_inherited()) delete handle;
}

// Stores the handle that `make` returns, or NULL if it fails.
template <class Handle, class Make>
relume_status make_handle(Handle** handle, Make make) noexcept {
  return guarded([&] {
    required(handle, "the address for the new handle") = nullptr;
    *handle = make();
  });
}

// A struct's size in the first release that had it. These numbers never change.
constexpr std::size_t first_size(const relume_backend_info*) { return 32; }
constexpr std::size_t first_size(const relume_device_info*) { return 536; }
constexpr std::size_t first_size(const relume_external_memory*) { return 56; }
constexpr std::size_t first_size(const relume_frame*) { return 440; }
constexpr std::size_t first_size(const relume_model_info*) { return 40; }
constexpr std::size_t first_size(const relume_pass_options*) { return 16; }
constexpr std::size_t first_size(const relume_report*) { return 56; }
constexpr std::size_t first_size(const relume_setting_info*) { return 56; }
constexpr std::size_t first_size(const relume_settings*) { return 60; }
constexpr std::size_t first_size(const relume_statistics*) { return 328; }
constexpr std::size_t first_size(const relume_vulkan_device*) { return 88; }
constexpr std::size_t first_size(const relume_vulkan_images*) { return 104; }

template <class Struct>
std::size_t size_of_callers(const Struct* given, const char* name) {
  const std::size_t size = required(given, name).struct_size;
  if (size < first_size(given)) {
    fail(Fault::invalid_argument, "{} has a struct_size of {}; make it with its init function", name, size);
  }
  return size;
}

// Fields that the caller's header does not have keep their defaults.
template <class Struct>
Struct read_struct(const Struct* given, Struct defaults, const char* name) {
  const std::size_t size = size_of_callers(given, name);
  if (size > sizeof(Struct)) {
    fail(Fault::unsupported, "{} comes from a header newer than relume {}", name, RELUME_VERSION_TEXT);
  }
  std::memcpy(&defaults, given, size);
  return defaults;
}

// Fields that only the caller's header has are left alone.
template <class Struct>
void write_struct(Struct* to, Struct value, const char* name) {
  value.struct_size = size_of_callers(to, name);
  std::memcpy(to, &value, std::min<std::size_t>(value.struct_size, sizeof value));
}

inline std::filesystem::path path_from(const char* utf8) {
  const std::string_view text = &required(utf8, "the path");
  return std::u8string(text.begin(), text.end());
}

}  // namespace relume::jobs
