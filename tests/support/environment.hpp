#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

// Tests run from the repository's root, so that built tests work in any copy of the tree.
namespace relume::test {

std::filesystem::path data_file(const std::string& name);  // under tests/data

// Material that is not ours to ship, in the folder RELUME_TEST_EXTRAS names (default ../shared).
// A test that needs such a file skips if it does not exist.
std::filesystem::path extra_file(const std::string& name);

std::filesystem::path build_folder();

// Set by `scripts/test --full`.
bool full_run();

// Whether the list in RELUME_TEST_REQUIRE names `need`: cuda, radeon, vulkan or wine.
bool is_required(std::string_view need);

// The message of the Failure that `action` throws; a test failure if it throws none.
std::string failure_of(const std::function<void()>& action);

// Whole files, as strings of bytes.
std::string content_of(const std::filesystem::path& path);
void save(const std::filesystem::path& path, std::string_view content);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace relume::test

#define SKIP_UNLESS_FULL_RUN() \
  if (!relume::test::full_run()) GTEST_SKIP() << "slow: runs under scripts/test --full"

// For a test that lacks what it needs: a skip, or a failure where RELUME_TEST_REQUIRE names that need.
#define SKIP_OR_FAIL(need, why)                                              \
  do {                                                                       \
    if (relume::test::is_required(need))                                     \
      FAIL() << "RELUME_TEST_REQUIRE names " << (need) << ", but " << (why); \
    GTEST_SKIP() << (why);                                                   \
  } while (false)
