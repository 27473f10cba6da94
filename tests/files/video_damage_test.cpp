#include "clips.hpp"

// A clip that has lost frames fails, and one that plays does not.
namespace relume::test {
namespace {

using testing::HasSubstr;

TEST_F(Video, ARecordingThatStartsBetweenKeyFramesIsDoneWithAWarning) {
  make("all.ts", "testsrc2=s=96x64:d=4", {"-c:v", "libx264", "-g", "25"});
  save(folder / "a.ts", content_of(folder / "all.ts").substr(188 * 25));
  const Outcome outcome = untouched({"a.ts"});
  EXPECT_THAT(outcome.errors, HasSubstr("starts between key frames"));
  EXPECT_EQ(times("a.enhanced.ts").size(), 75);
}

TEST_F(Video, AClipThatEndsEarlyFails) {
  for (const auto& [name, codec] :
       {std::pair("a.avi", "ffv1"), {"b.avi", "huffyuv"}, {"c.mkv", "libx264"}, {"d.mov", "libx264"}}) {
    make(name, "testsrc2=s=64x48:d=4", {"-c:v", codec, "-movflags", "faststart"});
    const std::string file = content_of(folder / name);
    for (const double share : {0.6, 0.96}) {
      save(folder / name, file.substr(0, static_cast<std::size_t>(share * static_cast<double>(file.size()))));
      expect_refusal(try_enhance({name}), 1, "cut off or damaged");
    }
  }
  EXPECT_EQ(listing().size(), 4);
}

TEST_F(Video, OneLostFrameInAHundredFails) {
  for (const char* name : {"a.mov", "b.mkv"}) {
    make(name, "testsrc2=s=32x24:d=4", {"-c:v", "png"});
    std::string file = content_of(folder / name);
    save(folder / name, file.replace(file.find("\x89PNG", file.size() / 2), 40, 40, '\0'));
    expect_refusal(try_enhance({name}), 1, "frames are lost");
  }
  EXPECT_EQ(listing().size(), 2);
}

TEST_F(Video, AClipCutWithoutEncodingIsWhole) {
  make("all.mp4", "testsrc2=s=32x24:d=2[out0];sine=d=3[out1]");
  for (const char* name : {"a.mp4", "b.mkv"}) {
    ffmpeg({"-ss", "0.5", "-i", "all.mp4", "-c", "copy", name});
    EXPECT_EQ(untouched({name, "-o", "c.mkv"}).errors, "");
    EXPECT_EQ(times("c.mkv").size(), times(name).size());
  }
}

TEST_F(Video, AKilledDecoderFailsEvenIfChildrenAreIgnored) {
  film("a.mkv", 20, {"-an"});
  std::string real = run({"sh", "-c", "command -v ffmpeg"}).out;
  real.pop_back();
  save(folder / "ffmpeg",
       fmt::format("#!/bin/sh\ncase $* in *pipe:1) {0} -t 0.2 \"$@\"; kill -9 $$;; esac\nexec {0} \"$@\"\n",
                   real));
  std::filesystem::permissions(folder / "ffmpeg", std::filesystem::perms::owner_all);
  const Words careless_parent{"env", "--ignore-signal=CHLD", fmt::format("PATH=.:{}", std::getenv("PATH"))};
  expect_refusal(run(careless_parent + enhance_command({"a.mkv"})), 1, "cannot decode the video");
  EXPECT_FALSE(listing().contains("a.enhanced.mkv"));
}

TEST_F(Video, AResultNeverReplacesWhatAPlaylistNames) {
  film("one.mkv", 2, {"-an"});
  film("two.mkv", 2, {"-an"});
  save(folder / "list.txt", "ffconcat version 1.0\nfile one.mkv\nfile two.mkv\n");
  for (const char* name : {"one.mkv", "two.mkv"}) {
    expect_refusal(try_enhance({"list.txt", "-o", name}), 1, "will not write over an input");
  }
  enhance({"list.txt", "-o", "both.mkv"});
  EXPECT_EQ(times("both.mkv").size(), 4);
}

TEST_F(Video, AResultKeepsItsModeAndLeavesNothingHidden) {
  namespace fs = std::filesystem;
  film("a.mkv", 2);
  save(folder / "k.mp4", "old");
  fs::permissions(folder / "k.mp4", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target.mp4", folder / "link.mp4");
  save(folder / ".relume-0123abcd.part.mp4", "left by a killed job");
  enhance({"a.mkv", "-o", "k.mp4"});
  enhance({"a.mkv", "-o", "link.mp4"});
  EXPECT_EQ(fs::status(folder / "k.mp4").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  expect_refusal(try_enhance({"a.mkv", "-o", "x.m3u8"}), 1, "several files");
  EXPECT_THAT(listing(), testing::ElementsAre("a.mkv", "k.mp4", "link.mp4", "target.mp4"));
}

}  // namespace
}  // namespace relume::test
