#include "files/formats/exr.hpp"

#include <ImfChannelList.h>
#include <ImfDeepFrameBuffer.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfTiledRgbaFile.h>
#include <gmock/gmock.h>

#include <cmath>

#include "files/cropping.hpp"
#include "pictures.hpp"

namespace relume::files {
namespace {

using test::exr_part;
using test::ExrSpec;
using test::values_of;
using testing::ElementsAre;
using testing::HasSubstr;

// The first channel of the layer that is found, after its part's number; or "none".
std::string found(const std::vector<ExrPart>& parts, const LayerQuery& query) {
  const auto layer = find_layer(parts, query);
  return layer ? fmt::format("{}:{}", layer->part, layer->channels[0]) : "none";
}

std::vector<std::string> with_rgb(const std::vector<std::string>& layers,
                                  std::vector<std::string> channels = {}) {
  for (const std::string& layer : layers) {
    for (const char* name : {"R", "G", "B"}) channels.push_back(layer + name);
  }
  return channels;
}

TEST(ExrLayers, AreFoundByTheirUsualNames) {
  const std::vector<ExrPart> blender{
      {"", with_rgb({"Back.AO.", "Back.Combined.", "Front.Combined."},
                    {"Back.Depth.Z", "Back.Normal.X", "Back.Normal.Y", "Back.Normal.Z", "Back.Vector.X",
                     "Back.Vector.Y", "Back.Vector.Z", "Front.Depth.Z"})}};
  EXPECT_EQ(found(blender, {Content::colour}), "0:Back.Combined.R");
  EXPECT_EQ(found(blender, {Content::colour, "Front.Combined"}), "0:Front.Combined.R");
  EXPECT_EQ(found(blender, {Content::depth, "", "Front.Combined"}), "0:Front.Depth.Z");
  EXPECT_EQ(found(blender, {Content::motion, "", "Back.Combined"}), "0:Back.Vector.X");
  EXPECT_EQ(found({{"", with_rgb({"A.Combined.", "Composite.Combined."})}}, {}), "0:Composite.Combined.R");

  const std::vector<ExrPart> nuke{
      {"", with_rgb({"", "diffuse."}, {"Z", "backward.u", "backward.v", "forward.u", "forward.v"})}};
  EXPECT_EQ(found(nuke, {Content::colour}), "0:R");
  EXPECT_EQ(found(nuke, {Content::depth}), "0:Z");
  EXPECT_EQ(found(nuke, {Content::motion}), "0:backward.u");

  const std::vector<ExrPart> parts{
      {"albedo", with_rgb({""})}, {"N", {"X", "Y", "Z"}}, {"beauty", with_rgb({""})}, {"depth", {"Z"}}};
  EXPECT_EQ(found(parts, {Content::colour}), "2:R");
  EXPECT_EQ(found(parts, {Content::depth}), "3:Z");
}

TEST(ExrLayers, ColourAndNormalsAreNotTakenForGuides) {
  for (const std::vector<ExrPart>& parts :
       {std::vector<ExrPart>{{"", with_rgb({""}, {"N.X", "N.Y", "N.Z"})}},
        std::vector<ExrPart>{{"rgba", with_rgb({""})}, {"N", {"X", "Y", "Z"}}}}) {
    EXPECT_EQ(found(parts, {Content::depth}), "none");
    EXPECT_EQ(found(parts, {Content::motion}), "none");
  }
  EXPECT_EQ(found({{"", with_rgb({""})}}, {.content = Content::motion, .only_content = true}), "0:R");
}

class Exr : public testing::Test {
 protected:
  Picture read(const std::vector<ExrSpec>& parts, const std::vector<std::string>& layers = {}) {
    test::save_exr(path, parts);
    return read_picture(path, layers);
  }

  test::TemporaryFolder folder;
  std::filesystem::path path = folder / "in.exr";
};

TEST_F(Exr, OnlyColourChangesInEveryLayout) {
  for (int variant = 0; variant < 16; ++variant) {
    SCOPED_TRACE(variant);
    ExrSpec main = exr_part("main", {19, 21}, with_rgb({"", "diffuse."}, {"A", "Z"}));
    main.origin = {-3, 5};
    main.comment = "shot 12";
    main.half = (variant & 1) != 0;
    main.tiled = (variant & 2) != 0;
    main.lossy = (variant & 4) != 0;
    ExrSpec other = main;
    other.name = "other";
    other.channels = exr_part("", main.size, {"id"}).channels;
    Picture picture = read((variant & 8) != 0 ? std::vector{other, main} : std::vector{main});

    std::vector<ExrSpec> wanted = test::load_exr(path);
    for (std::size_t lane = 0; lane < 4; ++lane) {
      for (std::size_t at = lane; float& value : wanted.back().channels[{"RGBA"[lane]}]) {
        ASSERT_EQ(picture.pixels<float>()[at], value);
        if (lane < 3) picture.pixels<float>()[at] = value *= 2;
        at += 4;
      }
    }
    wanted.back().lossy = false;
    write_picture(folder / "out.exr", picture);
    EXPECT_TRUE(test::load_exr(folder / "out.exr") == wanted);
  }
}

TEST_F(Exr, AGuideInAnotherWindowIsLinedUpWithTheColour) {
  ExrSpec depth{.name = "depth", .size = {2, 2}, .channels = {{"Z", {1, 2, 3, 4}}}, .origin = {1, -1}};
  const Picture picture = read({exr_part("rgba", {2, 2}, with_rgb({""})), depth});
  EXPECT_THAT(
      in_window(*picture.origin->read_guide(Content::depth), picture.frame().size, picture.window(), INFINITY)
          .values,
      ElementsAre(INFINITY, 3, INFINITY, INFINITY));
  EXPECT_FALSE(picture.has_alpha);
  EXPECT_EQ(values_of(picture)[3], 1);
}

TEST_F(Exr, GreyBecomesRgb) {
  const Picture picture = read({{.size = {2, 1}, .channels = {{"Y", {0.25, 4}}}, .origin = {7, 9}}});
  EXPECT_THAT(values_of(picture), ElementsAre(0.25, 0.25, 0.25, 1, 4, 4, 4, 1));
}

TEST_F(Exr, SubsampledChromaAndMipLevelsAreReadAndRewritten) {
  const std::vector<Imf::Rgba> pixels(64, Imf::Rgba(0.5F, 0.25F, 2));
  {
    Imf::RgbaOutputFile chroma((folder / "chroma.exr").c_str(), 8, 8, Imf::WRITE_YC);
    chroma.setFrameBuffer(pixels.data(), 1, 8);
    chroma.writePixels(8);
    Imf::TiledRgbaOutputFile levels((folder / "levels.exr").c_str(), 8, 8, 8, 8, Imf::MIPMAP_LEVELS);
    levels.setFrameBuffer(pixels.data(), 1, 8);
    for (int level = 0; level < levels.numLevels(); ++level) levels.writeTile(0, 0, level);
  }
  for (const char* name : {"chroma.exr", "levels.exr"}) {
    write_picture(path, read_picture(folder / name));
    const std::vector<float> values = values_of(read_picture(path));
    ASSERT_EQ(values.size(), 256);
    EXPECT_THAT(std::vector(values.end() - 4, values.end()),
                testing::Pointwise(testing::FloatNear(0.05F), {0.5F, 0.25F, 2.0F, 1.0F}));
  }
}

TEST_F(Exr, ADeepPartPassesThrough) {
  std::vector headers(2, Imf::Header(1, 1));
  headers[0].setName("fog");
  headers[0].setType(Imf::DEEPSCANLINE);
  headers[0].compression() = Imf::ZIPS_COMPRESSION;
  headers[0].channels().insert("Z", Imf::Channel(Imf::FLOAT));
  headers[1].setName("rgba");
  headers[1].setType(Imf::SCANLINEIMAGE);
  Imf::FrameBuffer flat;
  float grey = 0.5;
  for (const char* name : {"R", "G", "B"}) {
    headers[1].channels().insert(name, Imf::Channel(Imf::FLOAT));
    flat.insert(name, Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&grey), 4, 4));
  }
  unsigned count = 2;
  std::array<float, 2> depths{3, 7};
  float* samples = depths.data();
  Imf::DeepFrameBuffer deep;
  deep.insertSampleCountSlice(Imf::Slice(Imf::UINT, reinterpret_cast<char*>(&count), 4, 4));
  deep.insert("Z", Imf::DeepSlice(Imf::FLOAT, reinterpret_cast<char*>(&samples), 8, 8, 4));
  {
    Imf::MultiPartOutputFile file(path.c_str(), headers.data(), 2);
    Imf::DeepScanLineOutputPart fog(file, 0);
    fog.setFrameBuffer(deep);
    fog.writePixels(1);
    Imf::OutputPart colour(file, 1);
    colour.setFrameBuffer(flat);
    colour.writePixels(1);
  }
  const Picture picture = read_picture(path);
  EXPECT_FALSE(picture.origin->read_guide(Content::depth));
  write_picture(folder / "out.exr", picture);

  depths = {};
  Imf::MultiPartInputFile file((folder / "out.exr").c_str());
  Imf::DeepScanLineInputPart fog(file, 0);
  fog.setFrameBuffer(deep);
  fog.readPixelSampleCounts(0);
  fog.readPixels(0);
  EXPECT_THAT(depths, ElementsAre(3, 7));
}

TEST_F(Exr, BrightValuesStayFiniteInHalfFloats) {
  ExrSpec part = exr_part("", {1, 1}, with_rgb({""}));
  part.half = true;
  Picture picture = read({part});
  picture.pixels<float>()[0] = 1e5;
  write_picture(folder / "out.exr", picture);
  EXPECT_EQ(values_of(read_picture(folder / "out.exr"))[0], 65504);
}

TEST_F(Exr, AnUnclearFileListsItsLayers) {
  const ExrSpec part = exr_part("", {1, 1}, with_rgb({"diffuse.", "gloss."}));
  EXPECT_THAT(test::failure_of([&] { read({part}); }),
              HasSubstr("(see --layer); the file has diffuse, gloss"));
  EXPECT_THAT(test::failure_of([&] { read({part}, {"shine"}); }),
              HasSubstr("in.exr: no colour layer is named 'shine'"));
  EXPECT_EQ(values_of(read({part}, {"gloss"}))[0], part.channels.at("gloss.R")[0]);
}

TEST_F(Exr, SizesPastTheLimitAreRefused) {
  read({exr_part("", {1, 1}, with_rgb({""}))});
  std::string file = test::content_of(path);
  const std::size_t corner = file.find("dataWindow") + 29;
  for (const std::int32_t side : {16000, 1000000000}) {
    for (const std::size_t at : {corner, corner + 4}) std::memcpy(&file[at], &side, 4);
    test::save(path, file + std::string(100000, '\0'));
    EXPECT_THAT(test::failure_of([&] { read_picture(path); }), HasSubstr("16384"));
  }
}

TEST(Courtyard, HasColourDepthAndMotion) {
  const Picture picture = read_picture(test::data_file("courtyard/courtyard_0002.exr"));
  EXPECT_EQ(picture.size(), (Size{640, 360}));
  const std::vector<float> depth = picture.origin->read_guide(Content::depth)->values;
  EXPECT_NEAR(std::ranges::min(depth), 4, 0.5);
  EXPECT_EQ(std::ranges::max(depth), INFINITY);
  EXPECT_EQ(picture.origin->read_guide(Content::motion)->values.size(), 2 * depth.size());
}

}  // namespace
}  // namespace relume::files
