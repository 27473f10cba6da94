#include <cmath>

#include "command_line.hpp"

// OpenEXR files as renderers write them.
namespace relume::test {
namespace {

using testing::HasSubstr;

class Render : public CommandLine {
 protected:
  // Waves that move `speed` pixels to the right in each frame.
  static void add_colour(ExrSpec& part, const std::string& pattern, int number, int speed) {
    for (int lane = 0; lane < 3; ++lane) {
      auto& values = part.channels[fmt::format(fmt::runtime(pattern), "RGB"[lane])];
      for (int y = part.origin[1]; y < part.origin[1] + part.size.height; ++y) {
        for (int x = part.origin[0]; x < part.origin[0] + part.size.width; ++x) {
          values.push_back(static_cast<float>(0.5 + 0.4 * std::sin(0.7 * (x - speed * number) + lane) *
                                                        std::cos(0.9 * y)));
        }
      }
    }
  }
  static void add_vectors(ExrSpec& part, const std::string& layer, int speed) {
    part.channels[layer + ".Vector.X"].assign(part.size.area(), static_cast<float>(-speed));
    part.channels[layer + ".Vector.Y"].assign(part.size.area(), 0);
  }

  // Two frames of the view layers, each with its own speed; the result is the second one's channels.
  std::map<std::string, std::vector<float>> shot(const std::map<std::string, int>& layers,
                                                 const Words& options = {},
                                                 const std::function<void(ExrSpec&, int)>& change = {}) {
    for (const int number : {1, 2}) {
      ExrSpec part{.size = {40, 24}};
      for (const auto& [layer, speed] : layers) {
        add_colour(part, layer + ".Combined.{}", number, speed);
        add_vectors(part, layer, speed);
      }
      if (change) change(part, number);
      save_exr(folder / fmt::format("f{}.exr", number), {part});
    }
    enhance(Words{"f%d.exr", "-o", "out"} + options);
    return load_exr(folder / "out/f2.exr").at(0).channels;
  }
  std::vector<float> input(const std::string& channel) {
    return load_exr(folder / "f2.exr").at(0).channels.at(channel);
  }
};

TEST_F(Render, EachViewLayerIsEnhancedWithItsOwnVectors) {
  const auto back = shot({{"Back", 1}}), front = shot({{"Front", 3}}),
             both = shot({{"Back", 1}, {"Front", 3}});
  EXPECT_EQ(both.at("Back.Combined.R"), back.at("Back.Combined.R"));
  EXPECT_EQ(both.at("Front.Combined.R"), front.at("Front.Combined.R"));

  const auto chosen =
      shot({{"A", 1}, {"B", 1}, {"C", 1}}, {"--layer", "A.Combined", "--layer", "C.Combined"});
  EXPECT_EQ(chosen.at("A.Combined.R"), chosen.at("C.Combined.R"));
  EXPECT_NE(chosen.at("A.Combined.R"), input("A.Combined.R"));
  EXPECT_EQ(chosen.at("B.Combined.R"), input("B.Combined.R"));
}

TEST_F(Render, ACompositeOfSeveralLayersBorrowsNoVectors) {
  const auto composite = [](ExrSpec& part, int number) {
    add_colour(part, "Composite.Combined.{}", number, 2);
  };
  const auto alone = shot({{"A", 2}}, {"--history", "off"}, composite).at("Composite.Combined.R");
  EXPECT_NE(shot({{"A", 2}}, {}, composite).at("Composite.Combined.R"), alone);
  EXPECT_EQ(shot({{"A", 1}, {"B", 3}}, {}, composite).at("Composite.Combined.R"), alone);
}

TEST_F(Render, VectorsThatAreAllZeroWhileThePictureMovesAreNotTrusted) {
  const auto blurred = [](ExrSpec& part, int) { add_vectors(part, "A", 0); };
  shot({{"A", 2}}, {"--head-scale", "0"}, blurred);
  const double distrusted = psnr("out/f2.exr", "f2.exr");
  shot({{"A", 2}}, {"--head-scale", "0", "--history", "still"},
       [](ExrSpec& part, int) { part.channels.erase("A.Vector.X"); });
  EXPECT_GT(distrusted, psnr("out/f2.exr", "f2.exr") + 6);
}

TEST_F(Render, BothEyesAreEnhanced) {
  const auto eyes = shot({}, {}, [](ExrSpec& part, int number) {
    part.views = {"left", "right"};
    for (const char* pattern : {"A.Combined.left.{}", "A.Combined.right.{}"})
      add_colour(part, pattern, number, 1);
  });
  EXPECT_NE(eyes.at("A.Combined.right.R"), input("A.Combined.right.R"));
  EXPECT_EQ(eyes.at("A.Combined.right.R"), eyes.at("A.Combined.left.R"));
  EXPECT_THAT(enhance({"f2.exr", "-o", "a.png"}).errors, HasSubstr("leaves out the layer A.Combined.right"));
}

TEST_F(Render, TheDisplayWindowIsTheFrame) {
  for (const auto& [size, origin] : {std::pair(Size{8, 8}, std::array{28, 12}), {Size{110, 80}, {-7, -8}}}) {
    ExrSpec part{.size = size, .origin = origin, .frame = {96, 64}};
    add_colour(part, "{}", 0, 0);
    save_exr(folder / "a.exr", {part});
    enhance({"a.exr", "-o", "a.png", "--intensity", "0"});
    const files::Picture light = in_standard_colours(get("a.png"), files::Samples::f32);
    ASSERT_EQ(light.size(), (Size{96, 64}));
    EXPECT_NEAR(values_of(light)[4 * (14 * 96 + 30)], 0.5 + 0.4 * std::sin(0.7 * 30) * std::cos(0.9 * 14),
                0.001);
  }
}

TEST_F(Render, HistoryStaysInPlaceWhileTheDataWindowMoves) {
  const auto cropped = [](ExrSpec& part, int number) {
    part = {.size = {20 + number, 16}, .origin = {3 * number, number}, .frame = {40, 24}};
    add_colour(part, "A.Combined.{}", number, 2);
    add_vectors(part, "A", 2);
  };
  const auto alone = shot({}, {"--history", "off"}, cropped);
  EXPECT_NE(shot({}, {}, cropped), alone);
  // With the network's own change off, all that is left is the history's misfit.
  const std::vector<float> result = shot({}, {"--head-scale", "0"}, cropped).at("A.Combined.R");
  EXPECT_NEAR(result[8 * 22 + 10], input("A.Combined.R")[8 * 22 + 10], 0.01);
}

TEST_F(Render, DepthIsReadWithoutMotion) {
  put("a.png", scene({8, 8}));
  expect_refusal(try_enhance({"a.png", "--depth", "none.exr"}), 1, "none.exr");
  save_exr(folder / "z.exr", {exr_part("", {8, 8}, {"Z"})});
  enhance({"a.png", "--depth", "z.exr", "--dump", "dumps"});
  EXPECT_TRUE(listing("dumps").contains("dlssnr_depth1.raw"));
}

TEST_F(Render, LightIsAskedForByNameAndFindsItsDepth) {
  ExrSpec part = exr_part("", {32, 18}, {"Z"});
  save_exr(folder / "z.exr", {part});
  add_colour(part, "{}", 0, 0);
  save_exr(folder / "a.exr", {part});
  put("a.png", scene({32, 18}));
  std::filesystem::create_directory(folder / "light");  // which is no model
  const auto with = [&](const Words& words) {
    return run(Words{program(), "enhance", "--device", "cpu", "--model", "light"} + words);
  };
  EXPECT_EQ(with({"a.png"}).errors, "relume: light does nothing without depth; see --depth\n");
  EXPECT_TRUE(same("a.enhanced.png", "a.png"));
  EXPECT_EQ(with({"a.png", "--depth", "z.exr", "--structure", "2", "--fov", "70"}).errors,
            "relume: the model ignores --structure\n");
  EXPECT_FALSE(same("a.enhanced.png", "a.png"));
  save_exr(folder / "n.exr", {exr_part("", {32, 18}, {"R", "G", "B"})});
  EXPECT_EQ(
      with({"a.exr", "--model", "clarity", "--passes", "2", "--structure", "2", "--normals", "n.exr"}).errors,
      "");
  expect_refusal(with({"a.png", "--passes", "1.5"}), 2, "--passes");

  std::filesystem::remove(folder / "light");
  save(folder / "light", "a file of that name");
  expect_refusal(with({"a.png"}), 1, "light: not a model");
}

TEST_F(Render, LuminanceBeyondHalfFloatsStaysFinite) {
  save_exr(folder / "a.exr", {{.size = {1, 1}, .channels = {{"Y", {100000}}}}});
  enhance({"a.exr", "--intensity", "0"});
  EXPECT_EQ(values_of(get("a.enhanced.exr"))[0], 100000);
}

TEST_F(Render, TheFilmicViewRollsHighlightsOff) {
  const std::vector<float> light{0.18F, 1, 2, 8};
  save_exr(folder / "a.exr", {{.size = {4, 1}, .channels = {{"R", light}, {"G", light}, {"B", light}}}});
  enhance({"a.exr", "--intensity", "0", "-o", "clipped.png"});
  enhance({"a.exr", "--intensity", "0", "-o", "rolled.png", "--view", "filmic"});
  const std::vector<float> clipped = values_of(get("clipped.png")), rolled = values_of(get("rolled.png"));
  EXPECT_EQ(rolled[0], clipped[0]);
  EXPECT_EQ(clipped[4], clipped[12]);
  EXPECT_LT(rolled[4], rolled[8]);
  EXPECT_LT(rolled[8], rolled[12]);
}

}  // namespace
}  // namespace relume::test
