#pragma once

#include <gmock/gmock.h>

#include <set>

#include "files/compare.hpp"
#include "files/process.hpp"
#include "pictures.hpp"

namespace relume::test {

using files::Words;
using files::operator+;  // NOLINT(misc-unused-using-decls)

struct Outcome {
  int status;
  std::string out;
  std::string errors;
};

// Runs the real program in a folder of its own. All names are relative to that folder.
class CommandLine : public testing::Test {
 protected:
  void SetUp() override;

  static std::string program() { return build_folder() / "bin/relume"; }
  [[nodiscard]] Words in_folder(const Words& command) const;
  Outcome run(const Words& command);

  // `relume enhance` on the CPU, with the smallest synthetic network.
  [[nodiscard]] Words enhance_command(const Words& arguments) const;
  Outcome try_enhance(const Words& arguments) { return run(enhance_command(arguments)); }
  Outcome enhance(const Words& arguments);  // which must succeed

  // The program must end with `status` and one line on stderr that holds `message`.
  static void expect_refusal(const Outcome& outcome, int status, const std::string& message);

  // The most memory that the command held at once, in MiB.
  double peak_memory(const Words& command);

  void put(const std::string& name, const files::Picture& picture) {
    files::write_picture(folder / name, picture);
  }
  files::Picture get(const std::string& name) { return files::read_picture(folder / name); }
  double psnr(const std::string& first, const std::string& second) {
    return files::compare(get(first), get(second)).psnr;
  }
  bool same(const std::string& first, const std::string& second) {
    return values_of(get(first)) == values_of(get(second));
  }
  std::set<std::string> listing(const std::string& subfolder = "");

  TemporaryFolder folder;

 private:
  TemporaryFolder models_;
};

}  // namespace relume::test
