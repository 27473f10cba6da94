#include "files/ffmpeg.hpp"

#include <future>

namespace relume::files {

std::string complaint_in(std::string_view messages, const std::filesystem::path& file) {
  if (const std::string name = url_of(file) + ": "; messages.starts_with(name))
    messages.remove_prefix(name.size());
  std::string_view line = messages.substr(0, messages.find_first_of("\r\n"));
  while (line.starts_with('[') && line.find("] ") != line.npos) line.remove_prefix(line.find("] ") + 2);
  return line.empty() ? "it stopped without a message" : printable(line);
}

Finished run_to_end(const Words& command, std::string_view input) {
  Process program(command);
  auto sent = std::async(std::launch::async, [&] {
    program.write(std::as_bytes(std::span(input)));
    program.close_input();
  });
  std::string output = program.read_all();
  sent.get();
  const bool succeeded = program.wait() == 0;
  return {succeeded, std::move(output), program.errors()};
}

}  // namespace relume::files
