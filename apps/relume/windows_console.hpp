#pragma once

#include <string>
#include <vector>

namespace relume::cli {

// Makes the arguments and the console UTF-8. After a double click there are no arguments: it then asks what
// to do with the game in the program's own folder, and keeps the window open at the end.
class WindowsConsole {
 public:
  WindowsConsole(int& count, char**& arguments);
  WindowsConsole(const WindowsConsole&) = delete;
  WindowsConsole& operator=(const WindowsConsole&) = delete;
  ~WindowsConsole();

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
  unsigned code_page_;
  bool double_clicked_ = false;
};

}  // namespace relume::cli
