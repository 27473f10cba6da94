#include <windows.h>

#include "common/log.hpp"

namespace relume::hosts {

// The C library's append mode seeks and then writes, so two processes would overwrite each other.
void append_to_file(const std::filesystem::path& path, std::string_view text) {
  HANDLE file =
      CreateFileW(path.c_str(), FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) return;
  DWORD written = 0;
  WriteFile(file, text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
  CloseHandle(file);
}

}  // namespace relume::hosts
