// The command line of the Windows archive, as a user unpacks it.

#include "d3d12/harness.hpp"
#include "files/compare.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;

class Archive : public D3d12 {
 protected:
  Archive() {
    copy(windows_file("relume-windows.zip"), folder);
    copy(fs::absolute(data_file("courtyard")), folder / "场景");
    shell("cmake -E tar xf relume-windows.zip");
    create_symlink(fs::absolute(build_folder() / "bin/relume"), folder / "relume");
  }

  const std::string windows = "wine relume-windows/relume.exe ";
};

TEST_F(Archive, EnhancesAPictureAsLinuxDoes) {
  shell("cp 场景/courtyard_soft.png '图 é.png' && ./relume enhance '图 é.png' -o linux.png");
  EXPECT_THAT(shell(windows + "enhance '图 é.png'"), HasSubstr("图 é.enhanced.png"));
  EXPECT_GT(files::compare_files(folder / "图 é.enhanced.png", folder / "linux.png").psnr, 45);
  EXPECT_LT(files::compare_files(folder / "图 é.png", folder / "linux.png").psnr, 42);

  shell(windows + "enhance '图 é.png' -o 图.jpg");
  EXPECT_THAT(shell(windows + "compare 图.jpg linux.png"), ContainsRegex("psnr +[34][0-9]\\."));
  EXPECT_THAT(shell(windows + "enhance '图 é.png' -o './图 É.PNG'", 1),
              HasSubstr("will not write over an input"));
}

TEST_F(Archive, EnhancesRendersByPatternAndByWildcard) {
  shell("./relume enhance 场景/*.exr -o linux");
  for (const std::string input : {"'场景\\courtyard_####.exr'", "'场景\\*.exr'"}) {
    shell("rm -rf 结果 && " + windows + "enhance " + input + " -o 结果");
    EXPECT_GT(
        files::compare_files(folder / "结果/courtyard_0002.exr", folder / "linux/courtyard_0002.exr").psnr,
        45);
  }
}

TEST_F(Archive, PassesRawFramesAsBytes) {
  std::string frame(16 * 16 * 4, '\0');
  for (std::size_t index = 0; index < frame.size(); ++index) frame[index] = "\r\n\x1A"[index % 3];
  save(folder / "in.raw", frame + frame);
  shell(windows + "enhance - --size 16x16 --intensity 0 <in.raw >out.raw");
  EXPECT_TRUE(read_text(folder / "out.raw") == frame + frame);
}

TEST_F(Archive, SaysThatVideoNeedsFfmpeg) {
  save(folder / "clip.mp4", "no picture");
  EXPECT_THAT(shell(windows + "enhance clip.mp4", 1), HasSubstr("ffprobe is not installed"));
}

}  // namespace
}  // namespace relume::test
