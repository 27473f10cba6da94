#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <array>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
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

MappedFile::MappedFile(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& cause) {
    fail(Fault::file, "{}: cannot read: {}", printable_path(path), cause);
  };
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) refuse("it is a folder");
  constexpr DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const SystemHandle file(
      CreateFileW(path.c_str(), GENERIC_READ, shared, nullptr, OPEN_EXISTING, 0, nullptr));
  if (file.get() == INVALID_HANDLE_VALUE) refuse(last_system_error());
  LARGE_INTEGER size{};
  if (GetFileType(file.get()) != FILE_TYPE_DISK || !GetFileSizeEx(file.get(), &size))
    refuse("not a regular file");
  size_ = static_cast<std::size_t>(size.QuadPart);
  if (size_ == 0) return;
  const SystemHandle mapping(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
  if (mapping) address_ = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0);
  if (address_ == nullptr) refuse(last_system_error());
}

MappedFile::~MappedFile() {
  if (address_ != nullptr) UnmapViewOfFile(address_);
}

AtomicFile::AtomicFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code ignored;
  if (const auto old = std::filesystem::status(path_, ignored); exists(old) && !is_regular_file(old)) {
    fail(Fault::file, "{}: cannot write: not a regular file", printable_path(path_));
  }
  temporary_ = path_.parent_path() / fmt::format(".relume-{:08x}.part", std::random_device{}());
  const int descriptor = _wopen(temporary_.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT,
                                _S_IREAD | _S_IWRITE);
  if (descriptor >= 0) stream_ = _fdopen(descriptor, "wb");
  if (stream_ == nullptr) fail_to_write();
}

void AtomicFile::move_into_place() const {
  if (MoveFileExW(temporary_.c_str(), path_.c_str(), MOVEFILE_REPLACE_EXISTING)) return;
  const std::string cause = last_system_error();
  fail(Fault::file, "{}: cannot write: {}", printable_path(path_), cause);
}

}  // namespace relume
