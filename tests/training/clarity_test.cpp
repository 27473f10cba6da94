// The built-in model through the C API. training/vectors.py writes the case in tests/data/clarity.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <relume/relume.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "support/environment.hpp"

namespace relume {
namespace {

using Pixels = std::vector<std::uint8_t>;  // RGBA

constexpr std::size_t frames = 3;
constexpr std::uint32_t width = 104;
constexpr std::uint32_t height = 52;
constexpr std::size_t pixel_count = std::size_t{width} * height;

Pixels read_frame(const std::string& name, std::size_t index) {
  const MappedFile file(test::data_file("clarity/" + name));
  if (file.bytes().size() != frames * pixel_count * 3) throw std::runtime_error(name + " has the wrong size");
  const Bytes rgb = file.bytes().subspan(index * pixel_count * 3);
  Pixels pixels(pixel_count * 4, 255);
  for (std::size_t value = 0; value < pixel_count * 3; ++value) {
    pixels[value / 3 * 4 + value % 3] = static_cast<std::uint8_t>(rgb[value]);
  }
  return pixels;
}

// Over the three colours, in 8-bit steps.
double rms_difference(const Pixels& first, const Pixels& second) {
  double sum = 0;
  for (std::size_t index = 0; index < first.size(); ++index) sum += std::pow(first[index] - second[index], 2);
  return std::sqrt(sum / (pixel_count * 3));
}

double decibels(const Pixels& first, const Pixels& second) {
  return 20 * std::log10(255 / rms_difference(first, second));
}

class Clarity : public testing::Test {
 protected:
  Pixels enhance(const Pixels& colour, const void* motion = nullptr) {
    Pixels result(colour.size());
    relume_frame frame = relume_frame_init();
    frame.colour = relume_host_image(RELUME_FORMAT_RGBA8, width, height, colour.data());
    frame.result = relume_host_image(RELUME_FORMAT_RGBA8, width, height, result.data());
    if (motion != nullptr) frame.motion = relume_host_image(RELUME_FORMAT_RG16F, width, height, motion);
    EXPECT_EQ(pass_.run(frame).status, RELUME_OK);
    return result;
  }

  Pixels enhance_with(const relume_settings& settings) {
    pass_.configure(settings);
    return enhance(read_frame("frames.rgb8", 0));
  }

  void open(const std::string& device) { pass_ = api::Pass(api::Device(device), api::Model::load_default()); }
  void SetUp() override { open("cpu"); }

 private:
  api::Pass pass_;
};

class ClarityOn : public Clarity, public testing::WithParamInterface<const char*> {
  void SetUp() override { open(GetParam()); }
};

TEST_P(ClarityOn, AgreesWithPyTorchOverASequence) {
  const MappedFile motion(test::data_file("clarity/motion.rg16f"));
  ASSERT_EQ(motion.bytes().size(), frames * pixel_count * 4);
  for (std::size_t index = 0; index < frames; ++index) {
    const Pixels input = read_frame("frames.rgb8", index);
    const Pixels expected = read_frame("expected.rgb8", index);
    ASSERT_LT(decibels(input, expected), 35) << "doing nothing must not pass";
    EXPECT_GT(decibels(enhance(input, &motion.bytes()[index * pixel_count * 4]), expected), 45)
        << "frame " << index;
  }
}

// "auto" is the GPU where there is one.
INSTANTIATE_TEST_SUITE_P(Devices, ClarityOn, testing::Values("reference", "cpu", "auto"),
                         [](const auto& test) { return std::string(test.param); });

TEST_F(Clarity, LeavesAGradientSmooth) {
  Pixels sky(pixel_count * 4, 255);
  for (std::size_t pixel = 0; pixel < pixel_count; ++pixel) {
    const std::size_t x = pixel % width;
    const std::size_t y = pixel / width;
    sky[pixel * 4] = static_cast<std::uint8_t>(60 + y);
    sky[pixel * 4 + 1] = static_cast<std::uint8_t>(110 + (x + 3 * y) / 4);
    sky[pixel * 4 + 2] = static_cast<std::uint8_t>(200 + y / 2);
  }
  EXPECT_LT(rms_difference(enhance(sky), sky), 1);
}

TEST_F(Clarity, StructureSetsTheStrength) {
  relume_settings settings = relume_settings_init();
  double weaker = 0;
  for (const float structure : {0.0F, 0.5F, 1.0F}) {
    settings.structure = structure;
    const double change = rms_difference(enhance_with(settings), read_frame("frames.rgb8", 0));
    EXPECT_GT(change, 1.5 * weaker) << structure;
    weaker = change;
  }
}

TEST_F(Clarity, IgnoresToneAndSkin) {
  relume_settings settings = relume_settings_init();
  const Pixels plain = enhance_with(settings);
  settings.tone = 0.25F;
  settings.skin = 2;
  EXPECT_GT(decibels(enhance_with(settings), plain), 60);
}

}  // namespace
}  // namespace relume
