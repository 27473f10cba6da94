#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/files_system.hpp"
#include "base/windows.hpp"

namespace relume {

std::string to_utf8(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), text.size(), result.data(), result.size(),
                                    nullptr, nullptr));
  return result;
}

std::string last_system_error() {
  const DWORD code = GetLastError();
  std::array<wchar_t, 512> words{};
  constexpr DWORD one_line =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  FormatMessageW(one_line, nullptr, code, 0, words.data(), words.size(), nullptr);
  std::string text = to_utf8(words.data());
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return text.empty() ? fmt::format("error {}", code) : text;
}

std::filesystem::path module_file(HMODULE module) {
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), name.size()));
  return name;
}

std::filesystem::path program_file() { return module_file(nullptr); }

std::filesystem::path cache_folder() {
  const wchar_t* folder = _wgetenv(L"LOCALAPPDATA");
  return (folder != nullptr ? folder : std::filesystem::temp_directory_path()) / "relume";
}

// Windows does not remove a file that a writer has open.
void remove_unless_being_written(const std::filesystem::path& temporary) { DeleteFileW(temporary.c_str()); }

void AtomicFile::open_temporary() {
  const int descriptor = _wopen(temporary_.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT,
                                _S_IREAD | _S_IWRITE);
  if (descriptor >= 0) stream_ = _fdopen(descriptor, "wb");
  if (stream_ == nullptr) fail_to_write();
}

void AtomicFile::move_into_place() {
  if (_commit(_fileno(stream_)) != 0 || std::fclose(std::exchange(stream_, nullptr)) != 0) fail_to_write();
  if (MoveFileExW(temporary_.c_str(), path_.c_str(), MOVEFILE_REPLACE_EXISTING)) return;
  const std::string cause = last_system_error();
  fail(Fault::file, "{}: cannot write: {}", printable_path(path_), cause);
}

}  // namespace relume
