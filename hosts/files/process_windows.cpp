#include <fcntl.h>
#include <io.h>

#include <array>
#include <random>

#include "base/error.hpp"
#include "base/utf8.hpp"
#include "base/windows.hpp"
#include "files/process.hpp"

namespace relume::files {
namespace {

[[noreturn]] void fail_to_start(const std::string& program) {
  const std::string cause = last_system_error();
  fail(Fault::unsupported, "cannot start {}: {}", program, cause);
}

// Only a .exe, and only on the PATH: a batch file would bring a shell, and the current folder holds inputs.
std::wstring find_program(const std::string& program) {
  std::wstring folders(UNICODE_STRING_MAX_CHARS, L'\0');
  folders.resize(GetEnvironmentVariableW(L"PATH", folders.data(), folders.size()));
  std::wstring file(UNICODE_STRING_MAX_CHARS, L'\0');
  if (folders.empty() || SearchPathW(folders.c_str(), utf8_path(program).c_str(), L".exe", file.size(),
                                     file.data(), nullptr) == 0) {
    fail(Fault::unsupported, "{} is not installed, or not on the PATH", program);
  }
  return file;
}

// The program splits this again. Backslashes are themselves, except before a quote, where they count half.
std::wstring command_line(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    line += '"';
    std::size_t backslashes = 0;
    for (const char letter : word) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\') += "\" ";
  }
  return utf8_path(line).native();
}

Stream stream_from(SystemHandle handle, const char* mode) {
  Stream stream(_fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(handle.get()), _O_BINARY), mode));
  if (!stream) throw std::bad_alloc();
  std::ignore = handle.release();
  return stream;
}

SystemHandle open(const std::filesystem::path& path, DWORD creation, DWORD flags) {
  return SystemHandle(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, creation, flags, nullptr));
}

SystemHandle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return SystemHandle(copy);
}

// How one C library hands its descriptors to the next, in STARTUPINFO's reserved bytes.
#pragma pack(push, 1)
template <int Count>
struct DescriptorTable {
  static constexpr std::uint8_t open = 0x01, pipe = 0x08;

  int count = Count;
  std::uint8_t flags[Count] = {};
  HANDLE handles[Count] = {};
};
#pragma pack(pop)

}  // namespace

Process::Process(const std::vector<std::string>& command, const std::vector<int>& piped)
    : pipes_(descriptors) {
  const std::wstring program = find_program(command[0]);
  const auto temporary =
      std::filesystem::temp_directory_path() / fmt::format("relume-{:08x}.txt", std::random_device{}());
  SystemHandle messages = open(temporary, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE);
  if (messages.get() == INVALID_HANDLE_VALUE)
    fail(Fault::file, "cannot make a temporary file for {}'s messages", command[0]);

  const SystemHandle nowhere = open(L"NUL", OPEN_EXISTING, 0);
  DescriptorTable<descriptors> table;
  std::array<SystemHandle, descriptors> theirs;
  for (int descriptor = 0; descriptor < descriptors; ++descriptor) {
    theirs[descriptor] = inheritable_copy(descriptor == 2 ? messages.get() : nowhere.get());
    table.flags[descriptor] = table.open;
  }
  errors_ = stream_from(std::move(messages), "rb");
  for (const int descriptor : piped) {
    HANDLE reading = nullptr, writing = nullptr;
    if (!CreatePipe(&reading, &writing, nullptr, 1 << 20)) fail_to_start(command[0]);
    SystemHandle our_end(descriptor == 0 ? writing : reading);
    const SystemHandle their_end(descriptor == 0 ? reading : writing);
    theirs.at(descriptor) = inheritable_copy(their_end.get());
    table.flags[descriptor] |= table.pipe;
    pipes_.at(descriptor) = stream_from(std::move(our_end), descriptor == 0 ? "wb" : "rb");
  }
  for (int descriptor = 0; descriptor < descriptors; ++descriptor)
    table.handles[descriptor] = theirs[descriptor].get();

  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = theirs[0].get();
  startup.hStdOutput = theirs[1].get();
  startup.hStdError = theirs[2].get();
  startup.cbReserved2 = sizeof table;
  startup.lpReserved2 = reinterpret_cast<BYTE*>(&table);
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(program.c_str(), command_line(command).data(), nullptr, nullptr, TRUE, 0, nullptr,
                      nullptr, &startup, &started)) {
    fail_to_start(command[0]);
  }
  CloseHandle(started.hThread);
  handle_ = started.hProcess;
  id_ = static_cast<int>(started.dwProcessId);
}

Process::~Process() {
  if (handle_ != nullptr) TerminateProcess(handle_, 1);
  wait();
}

int Process::wait() {
  for (Stream& pipe : pipes_) pipe.reset();
  if (handle_ == nullptr) return status_;
  const SystemHandle process(std::exchange(handle_, nullptr));
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);
  status_ = static_cast<int>(status);
  return status_;
}

std::string Process::errors() const {
  std::string text(8192, '\0');
  if (std::fseek(errors_.get(), 0, SEEK_SET) != 0) return {};
  text.resize(std::fread(text.data(), 1, text.size(), errors_.get()));
  return text;
}

}  // namespace relume::files
