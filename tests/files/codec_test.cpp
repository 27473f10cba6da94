#include <gmock/gmock.h>
#include <png.h>
#include <zlib.h>

#include <cmath>
#include <cstdio>

// clang-format off: it needs FILE
#include <jpeglib.h>
// clang-format on

#include "files/compare.hpp"
#include "pictures.hpp"

namespace relume::files {
namespace {

using namespace std::string_literals;
using test::content_of;
using test::save;
using test::scene;
using test::values_of;
using testing::ElementsAre;
using testing::HasSubstr;

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string deflated(const std::string& data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
           data.size());
  return packed.substr(0, size);
}

std::string chunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

// A PNG file put together without libpng. Each row of `rows` starts with its filter, 0.
std::string png(Size size, char bits, char type, const std::string& rows, const std::string& chunks = "",
                char interlace = 0) {
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR",
               big_endian(size.width) + big_endian(size.height) + std::string{bits, type, 0, 0, interlace}) +
         chunks + chunk("IDAT", deflated(rows)) + chunk("IEND", "");
}

// The least that libpng takes for a profile: a header and no tags. The filling keeps it from deflating too
// well.
std::string icc_profile(const char* space) {
  std::string profile(400, '\0');
  for (std::size_t at = 132; at < profile.size(); ++at) profile[at] = static_cast<char>(at * at / 7);
  profile.replace(0, 4, big_endian(profile.size()))
      .replace(12, 12, "mntr"s + space + "XYZ ")
      .replace(36, 4, "acsp");
  return profile.replace(68, 12, big_endian(0xF6D6) + big_endian(0x10000) + big_endian(0xD32D));
}

std::string exif(char orientation, bool big) {
  return big ? "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation + "\0\0"s
             : "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + orientation + "\0\0\0"s;
}

struct JpegSpec {
  J_COLOR_SPACE space = JCS_RGB;
  bool progressive = false;
  std::string exif;
};

std::string jpeg(Size size, std::vector<unsigned char> samples, const JpegSpec& spec = {}) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct codec{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_compress(&codec);
  unsigned char* bytes = nullptr;
  unsigned long length = 0;
  jpeg_mem_dest(&codec, &bytes, &length);
  codec.image_width = size.width;
  codec.image_height = size.height;
  codec.input_components = static_cast<int>(samples.size() / size.area());
  codec.in_color_space = spec.space;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, 100, TRUE);
  if (spec.progressive) jpeg_simple_progression(&codec);
  jpeg_start_compress(&codec, TRUE);
  const std::string marker = "Exif\0\0"s + spec.exif;
  jpeg_write_marker(&codec, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()), marker.size());
  for (int y = 0; y < size.height; ++y) {
    JSAMPROW row = &samples[y * samples.size() / size.height];
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  const std::string file(bytes, bytes + length);
  std::free(bytes);
  return file;
}

std::string scene_jpeg(bool progressive) {
  const Picture picture = scene({48, 40});
  const auto samples = picture.pixels<unsigned char>();
  return jpeg(picture.size(), {samples.begin(), samples.end()}, {JCS_EXT_RGBX, progressive});
}

class Codecs : public testing::Test {
 protected:
  Picture read(const std::string& content) {
    save(folder / "picture.bin", content);
    return read_picture(folder / "picture.bin");
  }
  template <class Sample = std::uint8_t>
  std::vector<int> codes(const std::string& content) {
    const Picture picture = read(content);
    return {picture.pixels<Sample>().begin(), picture.pixels<Sample>().end()};
  }
  std::string refusal(const std::string& content) {
    return test::failure_of([&] { read(content); });
  }
  Picture rewritten(const Picture& picture, const std::string& name) {
    write_picture(folder / name, picture);
    return read_picture(folder / name);
  }

  test::TemporaryFolder folder;
};

TEST_F(Codecs, EveryKindOfPngBecomesRgba) {
  EXPECT_THAT(codes(png({1, 1}, 8, 2, "\0\1\2\3"s)), ElementsAre(1, 2, 3, 255));
  EXPECT_THAT(codes(png({1, 1}, 8, 6, "\0\1\2\3\4"s)), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(codes(png({1, 1}, 8, 4, "\0\7\4"s)), ElementsAre(7, 7, 7, 4));
  EXPECT_THAT(codes(png({2, 1}, 2, 0, "\0\x70"s)), ElementsAre(85, 85, 85, 255, 255, 255, 255, 255));
  EXPECT_THAT(codes<std::uint16_t>(png({1, 1}, 16, 0, "\0\1\2"s)), ElementsAre(258, 258, 258, 65535));
  EXPECT_THAT(codes<std::uint16_t>(png({1, 1}, 16, 6, "\0\1\0\0\2\0\3\4\0"s)), ElementsAre(256, 2, 3, 1024));

  const std::string palette =
      png({2, 1}, 1, 3, "\0\x40"s, chunk("PLTE", "\1\2\3\4\5\6") + chunk("tRNS", "\x09"));
  EXPECT_THAT(codes(palette), ElementsAre(1, 2, 3, 9, 4, 5, 6, 255));
  EXPECT_TRUE(read(palette).has_alpha);
  const std::string keyed = png({2, 1}, 8, 0, "\0\5\6"s, chunk("tRNS", "\0\5"s));
  EXPECT_THAT(codes(keyed), ElementsAre(5, 5, 5, 0, 6, 6, 6, 255));
  EXPECT_TRUE(read(keyed).has_alpha);
  EXPECT_EQ(codes(png({2, 2}, 8, 0, "\0\1\0\2\0\3\4"s, "", PNG_INTERLACE_ADAM7)),
            codes(png({2, 2}, 8, 0, "\0\1\2\0\3\4"s)));
}

TEST_F(Codecs, PngRoundTripsExactly) {
  for (const Samples samples : {Samples::u8, Samples::u16}) {
    for (const bool alpha : {false, true}) {
      const Picture picture = scene({13, 7}, samples, alpha);
      const Picture again = rewritten(picture, "a.PNG");
      EXPECT_EQ(values_of(again), values_of(picture));
      EXPECT_EQ(again.has_alpha, alpha);
    }
  }
}

TEST_F(Codecs, ColourTagsSurviveAndAreNotApplied) {
  const std::string profile = icc_profile("RGB ");
  const std::string others = chunk("gAMA", big_endian(100000)) + chunk("cICP", "\1\15\0\1"s);
  const Picture picture =
      read(png({1, 1}, 8, 2, "\0\1\2\3"s, chunk("iCCP", "p\0\0"s + deflated(profile)) + others));
  for (const char* name : {"a.png", "a.jpg"}) {
    EXPECT_EQ(rewritten(picture, name).colour.icc_profile, profile);
  }
  EXPECT_THAT(content_of(folder / "a.png"), HasSubstr(others));
  EXPECT_THAT(codes(content_of(folder / "a.png")), ElementsAre(1, 2, 3, 255));

  const std::string grey = chunk("iCCP", "p\0\0"s + deflated(icc_profile("GRAY")));
  EXPECT_TRUE(read(png({1, 1}, 8, 0, "\0\1"s, grey)).colour.icc_profile.empty());
}

TEST_F(Codecs, ABrokenProfileDoesNotCostThePicture) {
  Picture picture = scene({3, 2});
  picture.colour.icc_profile.assign(200, 7);
  EXPECT_EQ(values_of(rewritten(picture, "a.png")), values_of(picture));
}

TEST_F(Codecs, ExifTurnsThePictureUpright) {
  const std::vector<int> wanted[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                     {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                     {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string block = exif(orientation, orientation % 2 == 0);
    for (const std::string& file :
         {png({3, 2}, 8, 0, "\0\x20\x40\x60\0\x80\xA0\xC0"s, chunk("eXIf", block)),
          jpeg({3, 2}, {32, 64, 96, 128, 160, 192}, {JCS_GRAYSCALE, false, block})}) {
      const Picture picture = read(file);
      std::vector<int> order;
      for (std::size_t at = 0; at < 24; at += 4)
        order.push_back((picture.pixels<std::uint8_t>()[at] + 16) / 32);
      EXPECT_EQ(order, wanted[orientation - 1]);
      EXPECT_EQ(picture.size().width, orientation < 5 ? 3 : 2);
    }
  }
  for (std::size_t length = 0; length < 20; ++length) {
    EXPECT_EQ(
        read(jpeg({2, 1}, {0, 0}, {JCS_GRAYSCALE, false, exif(6, true).substr(0, length)})).size().width, 2);
  }
}

TEST_F(Codecs, EveryKindOfJpegBecomesRgba) {
  EXPECT_GT(compare(read(scene_jpeg(false)), scene({48, 40})).psnr, 40);
  EXPECT_EQ(codes(scene_jpeg(true)), codes(scene_jpeg(false)));
  EXPECT_THAT(codes(jpeg({1, 1}, {77}, {JCS_GRAYSCALE})), ElementsAre(77, 77, 77, 255));
  EXPECT_THAT(codes(jpeg({1, 1}, {255, 128, 0, 128}, {JCS_CMYK})), ElementsAre(128, 64, 0, 255));
  EXPECT_GT(compare(rewritten(scene({700, 600}), "a.jpeg"), scene({700, 600})).psnr, 44);
}

TEST_F(Codecs, HarmlessFlawsOfAJpegAreForgiven) {
  const std::string file = scene_jpeg(false);
  EXPECT_EQ(codes(file.substr(0, file.size() - 2)), codes(file));
  EXPECT_EQ(codes(file + "a phone's video clip"), codes(file));
  EXPECT_EQ(codes(std::string(file).insert(file.find("\xFF\xDB"), "junk")), codes(file));
}

TEST_F(Codecs, AFileCutAnywhereIsAnError) {
  write_picture(folder / "a.png", scene({20, 20}));
  write_picture(folder / "a.exr", scene({20, 40}));
  for (const std::string& file :
       {content_of(folder / "a.png"), content_of(folder / "a.exr"), scene_jpeg(false), scene_jpeg(true)}) {
    for (std::size_t length = 4; length + 2 < file.size(); length += 1 + file.size() / 300) {
      ASSERT_THAT(refusal(file.substr(0, length)), HasSubstr("picture.bin: the file is cut off"))
          << length << " of " << file.size();
    }
  }
}

TEST_F(Codecs, OtherBadFilesAreNamedWithTheCause) {
  EXPECT_THAT(refusal(""), HasSubstr("picture.bin: the file is empty"));
  EXPECT_THAT(refusal("GIF89a"), HasSubstr("picture.bin: not a picture in a format that relume reads"));
  std::string file = png({1, 1}, 8, 0, "\0\1"s);
  file[file.size() - 14] ^= 1;
  EXPECT_THAT(refusal(file), HasSubstr("picture.bin: bad PNG: IDAT: CRC error"));
}

TEST_F(Codecs, SizesPastTheLimitAreRefused) {
  EXPECT_EQ(read(png({16384, 1}, 1, 0, std::string(2049, '\0'))).size().width, 16384);
  for (const Size size : {Size{16385, 1}, Size{8193, 8192}, Size{2000000000, 2000000000}}) {
    EXPECT_THAT(refusal(png(size, 8, 0, "")), HasSubstr("past the limit of 16384 pixels a side"));
  }
  std::string file = scene_jpeg(true);
  EXPECT_THAT(refusal(file.replace(file.find("\xFF\xC2") + 5, 4, "\xF0\0\xF0\0"s)),
              HasSubstr("61440x61440 is past"));
}

TEST(Conversion, GoesThroughTheSrgbCurveAndAlpha) {
  Picture linear({2, 1}, Samples::f32);
  std::ranges::copy(std::array{0.09F, 3.0F, NAN, 0.5F, -1.0F, 0.001F, 1.0F, 1.0F},
                    linear.pixels<float>().begin());
  const Picture coded = converted(linear, Samples::u8);
  EXPECT_THAT(coded.pixels<std::uint8_t>(), ElementsAre(118, 255, 0, 128, 0, 3, 255, 255));
  EXPECT_NEAR(values_of(converted(coded, Samples::f32))[0], 0.09, 0.001);
}

Picture flat(Size size, float value) {
  Picture picture(size, Samples::f32);
  std::ranges::fill(picture.pixels<float>(), value);
  return picture;
}

TEST(Compare, MatchesClosedForms) {
  for (const Size size : {Size{1, 1}, Size{4, 30}, Size{20, 12}}) {
    const Difference difference = compare(flat(size, 0.5), flat(size, 0.25));
    EXPECT_NEAR(difference.psnr, 20 * std::log10(4), 1e-9);
    EXPECT_NEAR(difference.ssim, (0.25 + 1e-4) / (0.3125 + 1e-4), 1e-9);
    EXPECT_EQ(difference.max_error, 0.25);
  }

  // One window, with one green sample changed at its centre, whose weight is 0.266012 squared.
  Picture spot = flat({11, 11}, 0);
  spot.pixels<float>()[60 * 4 + 1] = 0.1F;
  const double weight = 0.266012 * 0.266012, mean = 0.1 * weight, variance = 0.01 * weight - mean * mean;
  EXPECT_NEAR(compare(flat({11, 11}, 0), spot).ssim,
              (2 + 1e-4 / (mean * mean + 1e-4) * 9e-4 / (variance + 9e-4)) / 3, 1e-5);
  EXPECT_EQ(compare(spot, spot).psnr, INFINITY);
}

TEST(Compare, RefusesWhatItCannotMeasure) {
  EXPECT_THAT(test::failure_of([] { compare(flat({1, 2}, 0), flat({2, 1}, 0)); }), HasSubstr("1x2 and 2x1"));
  EXPECT_THAT(test::failure_of([] { compare(flat({1, 1}, 0), flat({1, 1}, NAN)); }),
              HasSubstr("nan in the other"));
  EXPECT_EQ(compare(flat({1, 1}, NAN), flat({1, 1}, NAN)).max_error, 0);
}

}  // namespace
}  // namespace relume::files
