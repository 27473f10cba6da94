#include <fcntl.h>
#include <io.h>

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

}  // namespace

void Process::start(const Words& command) {
  // A program inherits every inheritable handle, even those that another thread means for another program.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);

  const std::wstring program = find_program(command[0]);
  std::vector<SystemHandle> theirs;
  for (Stream* ours : {&input_, &output_, &errors_}) {
    HANDLE reading = nullptr, writing = nullptr;
    if (!CreatePipe(&reading, &writing, nullptr, 1 << 20)) fail_to_start(command[0]);
    if (ours == &input_) std::swap(reading, writing);
    SetHandleInformation(theirs.emplace_back(writing).get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    *ours = stream_from(SystemHandle(reading), ours == &input_ ? "wb" : "rb");
  }

  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = theirs[0].get();
  startup.hStdOutput = theirs[1].get();
  startup.hStdError = theirs[2].get();
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(program.c_str(), command_line(command).data(), nullptr, nullptr, TRUE, 0, nullptr,
                      nullptr, &startup, &started)) {
    fail_to_start(command[0]);
  }
  CloseHandle(started.hThread);
  handle_ = started.hProcess;
  id_ = static_cast<int>(started.dwProcessId);
}

void Process::kill() { TerminateProcess(handle_, 1); }

int Process::wait_for_status() {
  const SystemHandle process(std::exchange(handle_, nullptr));
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

}  // namespace relume::files
