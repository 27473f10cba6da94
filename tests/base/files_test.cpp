#include "base/files.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "support/environment.hpp"

namespace relume {
namespace {

namespace fs = std::filesystem;
using test::failure_of;

Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

std::string text_of(const fs::path& path) {
  const MappedFile file(path);
  const auto* letters = reinterpret_cast<const char*>(file.bytes().data());
  return {letters, letters + file.bytes().size()};
}

class Files : public testing::Test {
 protected:
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  // What follows the file's name in the message.
  static std::string cause(const fs::path& named, const std::function<void()>& action) {
    const std::string message = failure_of(action);
    const std::string start = named.string() + ": ";
    return message.starts_with(start) ? message.substr(start.size()) : "no name in: " + message;
  }
  static std::string read_failure(const fs::path& file) {
    return cause(file, [&] { text_of(file); });
  }
  static std::string write_failure(const fs::path& file, const std::string& text = "new") {
    return cause(file, [&] { write_file(file, bytes_of(text)); });
  }

  test::TemporaryFolder folder;
  fs::path path = folder / "frame é.bin";
};

TEST_F(Files, WhatIsWrittenIsReadBack) {
  for (const std::string& text : {std::string("a\0b\r\n", 5), std::string(), std::string(1 << 20, 'x')}) {
    write_file(path, bytes_of(text));
    EXPECT_EQ(text_of(path), text);
    EXPECT_EQ(entries(), 1);
  }
}

TEST_F(Files, TheOldContentStaysUntilTheCommit) {
  write_file(path, bytes_of("old"));
  AtomicFile file(path);
  file.write(bytes_of("ne"));
  file.write(bytes_of("w"));
  EXPECT_EQ(text_of(path), "old");
  file.commit();
  EXPECT_EQ(text_of(path), "new");
}

TEST_F(Files, AnAbandonedFileLeavesNothing) {
  AtomicFile(path).write(bytes_of("new"));
  EXPECT_EQ(entries(), 0);
}

TEST_F(Files, AFailedWriteKeepsTheOldFile) {
  write_file(path, bytes_of("old"));
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  const std::string when_closing = write_failure(path, std::string(200, 'x'));
  const std::string when_writing = write_failure(path, std::string(1 << 20, 'x'));
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(when_closing, "cannot write: File too large");
  EXPECT_EQ(when_writing, "cannot write: File too large");
  EXPECT_EQ(text_of(path), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, ReplacingAFileKeepsItsPermissions) {
  write_file(path, bytes_of("old"));
  constexpr auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, private_file);
  write_file(path, bytes_of("new"));
  EXPECT_EQ(fs::status(path).permissions(), private_file);
}

TEST_F(Files, ReplacingAFileKeepsItsOwnerAndGroup) {
  write_file(path, bytes_of("old"));
  if (chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "needs the right to give files away";
  write_file(path, bytes_of("new"));
  struct stat status{};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(std::pair(status.st_uid, status.st_gid), std::pair(1234U, 5678U));
}

TEST_F(Files, AReadOnlyFileIsNotReplaced) {
  write_file(path, bytes_of("old"));
  fs::permissions(path, fs::perms::owner_read | fs::perms::others_read);
  EXPECT_EQ(write_failure(path), "cannot write: it is read-only");
  EXPECT_EQ(text_of(path), "old");
}

TEST_F(Files, OnlyWhatAKilledProgramLeftIsClearedAway) {
  AtomicFile alive(path);
  EXPECT_EQ(alive.temporary().extension(), ".bin");
  for (const char* name : {".relume-0123abcd.part.mp4", ".relume-notes.part"}) test::save(folder / name, "x");
  remove_abandoned_files(folder.path());
  alive.commit();
  EXPECT_FALSE(fs::exists(folder / ".relume-0123abcd.part.mp4"));
  EXPECT_EQ(entries(), 2);
}

TEST_F(Files, ReadingGivesTheWholeFileOrItsStart) {
  write_file(path, bytes_of("one\r\ntwo"));
  EXPECT_EQ(read_file(path), "one\r\ntwo");
  EXPECT_EQ(read_file(path, 3), "one");
}

TEST_F(Files, ALinkIsWrittenThroughEvenBeforeItsFileExists) {
  fs::create_symlink(path.filename(), folder / "link");
  for (const char* text : {"first", "second"}) {
    write_file(folder / "link", bytes_of(text));
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(text_of(path), text);
  }
}

TEST_F(Files, ALoopOfLinksIsRefused) {
  fs::create_symlink(path, path);
  EXPECT_EQ(write_failure(path), "cannot write: Too many levels of symbolic links");
  EXPECT_TRUE(fs::is_symlink(path));
}

TEST_F(Files, ANameOfTheGreatestLengthWorks) {
  write_file(folder / std::string(255, 'n'), bytes_of("new"));
  EXPECT_EQ(text_of(folder / std::string(255, 'n')), "new");
  EXPECT_EQ(write_failure(folder / std::string(256, 'n')), "cannot write: File name too long");
}

TEST_F(Files, FailuresNameTheFileAndTheCause) {
  EXPECT_EQ(read_failure(path), "cannot read: No such file or directory");
  EXPECT_EQ(read_failure(folder.path()), "cannot read: it is a folder");
  EXPECT_EQ(write_failure(path / "inner"), "cannot write: No such file or directory");
  EXPECT_EQ(write_failure(folder.path()), "cannot write: not a regular file");
  EXPECT_EQ(entries(), 0);
}

TEST_F(Files, APipeIsRefusedWithoutWaiting) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_EQ(read_failure(path), "cannot read: not a regular file");
  EXPECT_EQ(write_failure(path), "cannot write: not a regular file");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(Files, MessagesStayOnOneLine) {
  EXPECT_EQ(printable("a\nb\x1b[0m\x7f {} é"), "a\\x0ab\\x1b[0m\\x7f {} é");
  EXPECT_EQ(read_failure(folder / "{}"), "cannot read: No such file or directory");
  EXPECT_EQ(failure_of([&] { text_of(folder / "two\nlines"); }).find('\n'), std::string::npos);
}

}  // namespace
}  // namespace relume
