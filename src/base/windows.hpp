#pragma once

#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>

#undef CreateSemaphore  // Vulkan has one too

// For the Windows build only. With MinGW's library, a path's string() is UTF-8.
namespace relume {

struct CloseSystemHandle {
  void operator()(HANDLE handle) const {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }
};
using SystemHandle = std::unique_ptr<void, CloseSystemHandle>;

std::string to_utf8(std::wstring_view text);

std::filesystem::path module_file(HMODULE module);

// GetLastError() in words.
std::string last_system_error();

}  // namespace relume
