#include "support/environment.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"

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

bool is_required(std::string_view need) {
  const char* list = std::getenv("RELUME_TEST_REQUIRE");
  std::istringstream words(list != nullptr ? list : "");
  bool named = false;
  for (std::string word; std::getline(words, word, ',');) {
    EXPECT_THAT(word, testing::AnyOfArray({"cuda", "python", "radeon", "vapoursynth", "vulkan", "wine"}))
        << "in RELUME_TEST_REQUIRE";
    named = named || word == need;
  }
  return named;
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  ADD_FAILURE() << "expected a Failure";
  return "";
}

std::string content_of(const std::filesystem::path& path) {
  const MappedFile file(path);
  return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
}

void save(const std::filesystem::path& path, std::string_view content) {
  write_file(path, std::as_bytes(std::span(content)));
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
