#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "files/compare.hpp"
#include "files/ffmpeg.hpp"
#include "pictures.hpp"

namespace relume::files {
namespace {

using test::scene;
using test::values_of;
using testing::HasSubstr;

class Formats : public testing::Test {
 protected:
  // A file that another program made of `scene`.
  Picture from_ffmpeg(const Picture& picture, const std::string& name, const Words& options) {
    write_picture(folder / "given.png", picture);
    const Finished ffmpeg = run_to_end(Words{"ffmpeg", "-v", "error", "-y", "-i", folder / "given.png"} +
                                       options + Words{folder / name});
    EXPECT_TRUE(ffmpeg.succeeded) << ffmpeg.messages;
    return read_picture(folder / name);
  }

  test::TemporaryFolder folder;
};

TEST_F(Formats, EachKeepsTheSamplesThatItStores) {
  for (const Format& format : formats()) {
    if (format.encode == nullptr || format.name == "JPEG") continue;
    for (const Samples samples : format.samples) {
      SCOPED_TRACE(fmt::format("{}, {} bytes a pixel", format.name, bytes_per_pixel(samples)));
      const std::filesystem::path path = folder / fmt::format("a{}", format.extensions[0]);
      const Picture picture = scene({19, 13}, samples, true);
      write_picture(path, picture);
      const Picture again = read_picture(path);
      EXPECT_EQ(again.samples(), samples);
      const float step =
          format.name == "AVIF" && samples == Samples::u16 ? 1.0F / 4095 : 0;  // it has 12 bits
      EXPECT_THAT(values_of(again), testing::Pointwise(testing::FloatNear(step), values_of(picture)));
    }
  }
}

TEST_F(Formats, EachKeepsTheMetadataThatItsRowPromisesAndNamesTheRest) {
  Picture picture = scene({16, 16});
  picture.metadata.xmp = R"(<x:xmpmeta xmlns:x="adobe:ns:meta/">a caption</x:xmpmeta>)";
  picture.metadata.texts = {{"Copyright", "Someone"}};
  picture.metadata.pixels_per_inch = {300, 300};
  picture.metadata.exif = std::string("II*\0\x08\0\0\0\x01\0\x0F\x01\x02\0\x04\0\0\0Cam\0\0\0\0\0", 26);
  for (const Format& format : formats()) {
    if (format.encode == nullptr) continue;
    SCOPED_TRACE(format.name);
    const std::filesystem::path path = folder / fmt::format("a{}", format.extensions[0]);
    const std::string left_out = write_picture(path, picture);
    const Metadata found = read_picture(path).metadata;
    const auto expect = [&](bool is_kept, const char* name) {
      EXPECT_NE(is_kept, left_out.find(name) != std::string::npos) << name;
    };
    expect(found.xmp.find("a caption") != std::string::npos, "XMP");
    expect(found.exif.find("Cam") != std::string::npos, "EXIF");
    expect(test::content_of(path).find("Someone") != std::string::npos, "text");
    expect(found.pixels_per_inch && std::abs(found.pixels_per_inch->at(0) - 300) < 0.1, "the print size");
  }
}

TEST_F(Formats, OtherProgramsFilesAreRead) {
  const Picture shallow = scene({19, 13}), deep = scene({19, 13}, Samples::u16);
  for (const char* name : {"a.tif", "a.tga", "a.bmp", "a.dpx", "a.ppm", "a.pam"}) {
    EXPECT_EQ(values_of(from_ffmpeg(shallow, name, {})), values_of(shallow)) << name;
  }
  EXPECT_EQ(values_of(from_ffmpeg(shallow, "a.webp", {"-lossless", "1"})), values_of(shallow));
  for (const char* name : {"b.tif", "b.dpx", "b.ppm"}) {
    const Picture picture = from_ffmpeg(deep, name, {});
    EXPECT_EQ(values_of(picture), values_of(deep)) << name;
    EXPECT_TRUE(picture.colour.is_srgb()) << name;
  }
  EXPECT_GT(compare(from_ffmpeg(deep, "c.dpx", {"-pix_fmt", "gbrp10le"}), deep).psnr, 54);
}

TEST_F(Formats, ThoseThatAreOnlyReadGiveLight) {
  test::save(folder / "a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83");
  EXPECT_THAT(values_of(read_picture(folder / "a.hdr")),
              testing::Pointwise(testing::FloatNear(0.02F), {4.0F, 2.0F, 1.0F, 1.0F}));
  test::save_exr(folder / "a.exr", {{.size = {1, 1}, .channels = {{"occlusion", {100000}}}}});
  EXPECT_THAT(values_of(read_picture(folder / "a.exr")), testing::ElementsAre(100000, 100000, 100000, 1));
  EXPECT_THAT(values_of(read_picture(test::data_file("pictures/light.jxr"))),
              testing::IsSupersetOf({testing::FloatNear(4, 0.01F), testing::FloatNear(0.25F, 0.01F)}));
}

TEST_F(Formats, PfmRowsRunFromTheBottomInEitherByteOrder) {
  using namespace std::literals;
  const auto read = [&](const std::string& content) {
    test::save(folder / "a.pfm", content);
    return values_of(read_picture(folder / "a.pfm"));
  };
  EXPECT_THAT(read("Pf\n1 2\n-1.0\n\0\0\x80\x3E\0\0\0\x40"s),
              testing::ElementsAre(2, 2, 2, 1, 0.25, 0.25, 0.25, 1));
  EXPECT_THAT(read("PF\r\n1 1\r\n1\r\n\x40\0\0\0\x3E\x80\0\0\x41\x20\0\0"s),
              testing::ElementsAre(2, 0.25, 10, 1));
  EXPECT_THAT(test::failure_of([&] { read("PF\n1 1\n1\n12345678"); }), HasSubstr("cut off"));
  EXPECT_THAT(test::failure_of([&] { read("PF\n1 x\n1\n"); }), HasSubstr("no size"));
}

TEST_F(Formats, AFileCutInHalfIsAnError) {
  for (const Format& format : formats()) {
    if (format.encode == nullptr) continue;
    const std::filesystem::path path = folder / fmt::format("a{}", format.extensions[0]);
    write_picture(path, scene({64, 64}));
    std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
    EXPECT_THAT(test::failure_of([&] { read_picture(path); }), HasSubstr(path.filename().string()));
  }
}

TEST(FormatTable, IsTheManuals) {
  const std::string page = test::content_of("docs/pictures.md");
  std::string table = "|---|---|---|\n";
  for (const Format& format : formats()) {
    table += fmt::format("| {} | {} | {} |", format.name, fmt::join(format.extensions, " "),
                         format.encode != nullptr ? "yes" : "no");
    table += '\n';
  }
  EXPECT_THAT(page, HasSubstr(table + '\n'));
}

}  // namespace
}  // namespace relume::files
