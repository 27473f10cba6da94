#include <cmath>

#include "command_line.hpp"

// What a picture's file has beside its colours, and what becomes of files around a job.
namespace relume::test {
namespace {

namespace fs = std::filesystem;
using files::Picture;
using files::Samples;
using testing::HasSubstr;

using Keeping = CommandLine;

Picture flat(Size size, Samples samples, std::array<float, 4> rgba) {
  Picture picture(size, samples);
  files::change_rows(scene(size), picture, [&](std::span<float> row) {
    for (std::size_t at = 0; at < row.size(); ++at) row[at] = rgba.at(at % 4);
  });
  return picture;
}

auto starts_near(const std::vector<float>& wanted, float tolerance) {
  return testing::ResultOf([=](std::vector<float> values) { return values.resize(wanted.size()), values; },
                           testing::Pointwise(testing::FloatNear(tolerance), wanted));
}

TEST_F(Keeping, AColourSpaceIsTaggedOrApplied) {
  Picture wide = flat({8, 8}, Samples::f32, {0.2F, 0.3F, 0.1F, 1});
  wide.colour.primaries = files::colour_space_of({9, 8}).primaries;
  put("wide.exr", wide);
  enhance({"wide.exr", "-o", "a.png", "--intensity", "0"});
  EXPECT_THAT(values_of(in_standard_colours(get("a.png"), Samples::f32)),
              starts_near({0.149F, 0.314F, 0.078F}, 0.002F));
  enhance({"wide.exr"});
  EXPECT_TRUE(files::are_close(get("wide.enhanced.exr").colour.primaries, wide.colour.primaries));

  Picture linear = flat({8, 8}, Samples::u16, {0.18F, 0.18F, 0.18F, 1});
  linear.colour = files::colour_space_of({1, 8});
  put("linear.png", linear);
  enhance({"linear.png", "-o", "b.exr", "--intensity", "0"});
  EXPECT_THAT(values_of(get("b.exr")), starts_near({0.18F}, 0.001F));
}

TEST_F(Keeping, APqPictureIsEnhancedAsHdr) {
  Picture picture = scene({24, 16}, Samples::u16);
  put("plain.png", picture);
  picture.colour = files::colour_space_of({9, 16});
  put("pq.png", picture);
  enhance({"plain.png", "pq.png"});
  EXPECT_EQ(get("pq.enhanced.png").colour.transfer, files::Transfer::pq);
  EXPECT_FALSE(same("pq.enhanced.png", "plain.enhanced.png"));
  EXPECT_THAT(enhance({"pq.png", "-o", "a.jpg"}).errors, HasSubstr("leaves out light beyond white"));
}

TEST_F(Keeping, MetadataIsKeptOrNamed) {
  Picture picture = scene({16, 16});
  picture.metadata.texts = {{"Copyright", "Someone"}};
  picture.metadata.pixels_per_inch = {300, 300};
  picture.metadata.exif = std::string("II*\0\x08\0\0\0\x01\0\x0F\x01\x02\0\x04\0\0\0Cam\0\0\0\0\0", 26);
  for (const std::string name : {"a.png", "a.jpg"}) {
    put(name, picture);
    EXPECT_EQ(enhance({name, "-o", "out/"}).errors, "");
    EXPECT_THAT(content_of(folder / "out" / name), testing::AllOf(HasSubstr("Someone"), HasSubstr("Cam")));
    EXPECT_NEAR(get("out/" + name).metadata.pixels_per_inch.value_or(std::array{0.0, 0.0})[0], 300, 0.1);
  }
  EXPECT_EQ(enhance({"a.png", "-o", "a.tga"}).errors,
            "relume: a.tga: leaves out EXIF, text, the print size\n");
}

TEST_F(Keeping, HiddenPixelsHaveNoEffect) {
  std::array<std::vector<float>, 2> visible;
  for (const int hidden : {0, 1}) {
    Picture picture = scene({48, 32}, Samples::u8, true);
    const auto codes = picture.pixels<std::uint8_t>();
    const auto is_inside = [](std::size_t at) {
      const std::size_t x = at / 4 % 48, y = at / 192;
      return std::hypot(x - 24.0, y - 16.0) < 12;
    };
    for (std::size_t at = 0; at < codes.size(); ++at) {
      if (!is_inside(at)) codes[at] = at % 4 == 3 ? 0 : 255 * hidden;
    }
    put("a.png", picture);
    enhance({"a.png"});
    const std::vector<float> values = values_of(get("a.enhanced.png"));
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (is_inside(at)) visible.at(hidden).push_back(values[at]);
    }
  }
  EXPECT_EQ(visible[0], visible[1]);
}

TEST_F(Keeping, ResumeRedoesWhatIsBrokenStaleOrMadeOtherwise) {
  for (const char* name : {"a.png", "b.png", "c.exr", "d.jpg"}) put(name, scene({8, 8}));
  const Words job{".", "-o", "out", "--resume"};
  enhance(job);
  EXPECT_EQ(enhance(job).out, "");
  fs::resize_file(folder / "out/a.png", fs::file_size(folder / "out/a.png") - 20);
  fs::last_write_time(folder / "b.png",
                      fs::last_write_time(folder / "out/b.png") + std::chrono::milliseconds(1));
  EXPECT_EQ(enhance(job).out, "out/a.png\nout/b.png\n");
  EXPECT_EQ(enhance(job + Words{"--intensity", "0.5"}).out, "out/a.png\nout/b.png\nout/c.exr\nout/d.jpg\n");
}

TEST_F(Keeping, AnInputThatIsRewrittenGivesOneVersion) {
  const ExrSpec part = exr_part("", {8, 8}, {"R", "G", "B", "Z"});
  save_exr(folder / "a.exr", {part});
  const Picture picture = get("a.exr");
  fs::resize_file(folder / "a.exr", 0);
  put("b.exr", picture);
  EXPECT_EQ(load_exr(folder / "b.exr").at(0).channels, part.channels);
}

TEST_F(Keeping, DumpsReplaceNothingAndTheirLossFails) {
  for (const int number : {1, 2})
    put(fmt::format("a{}.png", number), scene({8, 8}, Samples::u8, false, number));
  enhance({"a1.png", "--dump", "dumps"});
  const std::string first = content_of(folder / "dumps/dlssnr_in1.raw");
  enhance({"a2.png", "--dump", "dumps"});
  enhance({"dumps/dlssnr_meta2.json", "--dump", "dumps", "-o", "b.png"});
  EXPECT_EQ(content_of(folder / "dumps/dlssnr_in1.raw"), first);

  put("tiny.png", flat({32, 32}, Samples::u8, {0, 0, 0, 1}));
  EXPECT_EQ(run(Words{"prlimit", "--fsize=8000"} + enhance_command({"tiny.png", "--dump", "full"})).status,
            1);
}

TEST_F(Keeping, AReadOnlyResultStays) {
  put("a.png", scene({8, 8}));
  save(folder / "b.png", "precious");
  fs::permissions(folder / "b.png", fs::perms::owner_read);
  expect_refusal(try_enhance({"a.png", "-o", "b.png"}), 1, "read-only");
  EXPECT_EQ(content_of(folder / "b.png"), "precious");
}

}  // namespace
}  // namespace relume::test
