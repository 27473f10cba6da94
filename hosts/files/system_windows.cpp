#include <fcntl.h>
#include <io.h>

#include "base/utf8.hpp"
#include "base/windows.hpp"
#include "files/system.hpp"

namespace relume::files {
namespace {

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

// _isatty() would also say yes to NUL.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool moves_cursor(std::FILE* terminal) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(terminal), &mode) != 0 &&
         SetConsoleMode(handle_of(terminal), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void prepare_for_frames(std::FILE* stream) { _setmode(_fileno(stream), _O_BINARY); }

FileIdentity identity_of(const std::filesystem::path& path) {
  constexpr DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const SystemHandle file(
      CreateFileW(path.c_str(), 0, shared, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  BY_HANDLE_FILE_INFORMATION facts{};
  if (file.get() == INVALID_HANDLE_VALUE || !GetFileInformationByHandle(file.get(), &facts))
    return std::nullopt;
  return std::pair(facts.dwVolumeSerialNumber,
                   std::uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow);
}

// The system's own wildcards: * and ?, in the last part of the path.
std::vector<std::filesystem::path> matches_of_glob(const std::string& pattern) {
  const std::filesystem::path wanted = utf8_path(pattern);
  std::vector<std::filesystem::path> paths;
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW(wanted.c_str(), &found);
  if (search == INVALID_HANDLE_VALUE) return paths;
  do {
    if (found.cFileName[0] != L'.') paths.push_back(wanted.parent_path() / found.cFileName);
  } while (FindNextFileW(search, &found));
  FindClose(search);
  return paths;
}

}  // namespace relume::files
