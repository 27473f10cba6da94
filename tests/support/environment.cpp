#include "support/environment.hpp"

#include <cstdlib>

#include "base/error.hpp"

namespace relume::test {

std::filesystem::path data_file(const std::string& name) {
  return std::filesystem::absolute("tests/data") / name;
}

std::filesystem::path extra_file(const std::string& name) {
  const char* folder = std::getenv("RELUME_TEST_EXTRAS");
  return std::filesystem::absolute(folder != nullptr ? folder : "../shared") / name;
}

std::filesystem::path build_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

bool full_run() { return std::getenv("RELUME_TEST_FULL") != nullptr; }

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  ADD_FAILURE() << "expected a Failure";
  return "";
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "relume-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail(Fault::file, "cannot make {}", pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace relume::test
