#include "command_line.hpp"

namespace relume::test {

void CommandLine::SetUp() {
  const Outcome made = run(
      {program(), "model", "synth", "--seed", "1", "--topology", "tiny", "-o", models_ / "tiny.safetensors"});
  ASSERT_EQ(made.status, 0) << made.errors;
}

Words CommandLine::in_folder(const Words& command) const {
  // Tests run side by side, where more threads would only wait for each other.
  return Words{"env", "--chdir", folder.path(), "--default-signal", "OMP_NUM_THREADS=1"} + command;
}

Outcome CommandLine::run(const Words& command) {
  files::Process process(in_folder(command));
  process.close_input();
  const std::string out = process.read_all();
  const int status = process.wait();
  return {status, out, process.errors()};
}

Words CommandLine::enhance_command(const Words& arguments) const {
  const bool has_device = std::ranges::count(arguments, "--device") > 0;
  return Words{program(), "enhance", "--model", models_ / "tiny.safetensors"} +
         (has_device ? Words{} : Words{"--device", "cpu"}) + arguments;
}

Outcome CommandLine::enhance(const Words& arguments) {
  Outcome outcome = try_enhance(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return outcome;
}

void CommandLine::expect_refusal(const Outcome& outcome, int status, const std::string& message) {
  EXPECT_EQ(outcome.status, status) << outcome.errors;
  EXPECT_THAT(outcome.errors, testing::HasSubstr(message));
  EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
}

double CommandLine::peak_memory(const Words& command) {
  run(Words{"time", "--quiet", "--format=%M", "--output", models_ / "kibibytes"} + command);
  return std::stod(content_of(models_ / "kibibytes")) / 1024;
}

std::set<std::string> CommandLine::listing(const std::string& subfolder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder / subfolder))
    names.insert(entry.path().filename());
  return names;
}

}  // namespace relume::test
