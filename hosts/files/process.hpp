#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace relume::files {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

// Another program, found on the PATH and started without a shell. If it still runs at the end, it is killed.
class Process {
 public:
  // Each of the program's descriptors in `piped` becomes a pipe: 0 from us, any other to us. Its stderr is
  // kept for errors(); stdin and stdout, unless piped, lead nowhere.
  Process(const std::vector<std::string>& command, const std::vector<int>& piped);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] std::FILE* pipe(int descriptor) const { return pipes_.at(descriptor).get(); }
  void close(int descriptor) { pipes_.at(descriptor).reset(); }
  [[nodiscard]] int id() const { return id_; }

  // Closes the pipes and waits. The result is the exit status, or 128 plus the signal that ended it.
  int wait();
  [[nodiscard]] std::string errors() const;  // the first few kilobytes

 private:
  static constexpr int descriptors = 4;  // stdin, stdout, stderr and one more

  int id_ = 0;
#ifdef _WIN32
  void* handle_ = nullptr;
#endif
  int status_ = 0;
  std::vector<Stream> pipes_;
  Stream errors_;
};

// Without its line break. False at the end of the stream.
inline bool read_line(std::FILE* stream, std::string& line) {
  line.clear();
  int letter = 0;
  while ((letter = std::fgetc(stream)) != EOF && letter != '\n') line += static_cast<char>(letter);
  if (line.ends_with('\r')) line.pop_back();
  return letter != EOF || !line.empty();
}

}  // namespace relume::files
