#include "windows_console.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cstdio>

#include "base/files.hpp"
#include "base/windows.hpp"
#include "setup/record.hpp"

// The C library's. The shell's CommandLineToArgvW would load version.dll, which may be the file to replace.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wgetmainargs(int* count, wchar_t*** arguments, wchar_t*** environment, int expands,
                              int* mode);

namespace relume::cli {
namespace {

// The first letter of the next line; 0 for an empty one.
int read_answer() {
  std::fflush(stdout);
  char line[256] = {};
  return std::fgets(line, sizeof line, stdin) != nullptr && line[0] != '\n' ? std::tolower(line[0] & 0xFF)
                                                                            : 0;
}

std::vector<std::string> ask_for_command() {
  const std::filesystem::path folder = program_file().parent_path();
  std::error_code ignored;
  const bool installed = exists(folder / setup::record_name, ignored);
  fmt::print("relume {} for the game in {}\n\n{}, then Enter: ", RELUME_VERSION_TEXT, printable_path(folder),
             installed ? "Type U to update or R to remove" : "Type I to install");
  const int answer = read_answer();
  if (answer == 'i' || answer == 'u') return {"install", folder.string()};
  if (answer == 'r') return {"uninstall", folder.string()};
  return {"--help"};
}

}  // namespace

WindowsConsole::WindowsConsole(int& count, char**& arguments) : code_page_(GetConsoleOutputCP()) {
  SetConsoleOutputCP(CP_UTF8);
  wchar_t** wide = nullptr;
  wchar_t** environment = nullptr;
  int mode = 0;
  __wgetmainargs(&count, &wide, &environment, 0, &mode);
  for (int index = 0; index < count; ++index) words_.push_back(to_utf8(wide[index]));

  // From a shell, the console has the shell's process too.
  DWORD process = 0;
  double_clicked_ = count == 1 && GetConsoleProcessList(&process, 1) <= 1;
  if (double_clicked_) {
    for (const std::string& word : ask_for_command()) words_.push_back(word);
  }
  for (std::string& word : words_) pointers_.push_back(word.data());
  count = static_cast<int>(pointers_.size());
  arguments = pointers_.data();
}

WindowsConsole::~WindowsConsole() {
  if (double_clicked_) {
    std::fputs("\nPress Enter to close this window.", stdout);
    read_answer();
  }
  SetConsoleOutputCP(code_page_);
}

}  // namespace relume::cli
