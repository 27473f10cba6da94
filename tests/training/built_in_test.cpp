// The built-in models through the C API. training/vectors.py writes their cases in tests/data.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <relume/relume.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "standin/session.hpp"
#include "support/environment.hpp"

namespace relume {
namespace {

using Pixels = std::vector<std::uint8_t>;  // RGBA

constexpr std::size_t frames = 3;
constexpr std::uint32_t width = 104;
constexpr std::uint32_t height = 52;
constexpr std::size_t pixel_count = std::size_t{width} * height;

Pixels rgba_of(Bytes rgb) {
  Pixels pixels(rgb.size() / 3 * 4, 255);
  for (std::size_t value = 0; value < rgb.size(); ++value)
    pixels[value + value / 3] = static_cast<std::uint8_t>(rgb[value]);
  return pixels;
}

Pixels read_frame(const std::string& name, std::size_t index) {
  const MappedFile file(test::data_file("clarity/" + name));
  if (file.bytes().size() != frames * pixel_count * 3) throw std::runtime_error(name + " has the wrong size");
  return rgba_of(file.bytes().subspan(index * pixel_count * 3, pixel_count * 3));
}

// Over the three colours, in 8-bit steps.
double rms_difference(const Pixels& first, const Pixels& second) {
  double sum = 0;
  for (std::size_t index = 0; index < first.size(); ++index) sum += std::pow(first[index] - second[index], 2);
  return std::sqrt(sum / (0.75 * static_cast<double>(first.size())));
}

double decibels(const Pixels& first, const Pixels& second) {
  return 20 * std::log10(255 / rms_difference(first, second));
}

class Clarity : public testing::Test {
 protected:
  Pixels enhance(const Pixels& colour, const void* motion = nullptr, std::uint32_t flags = 0) {
    Pixels result(colour.size());
    relume_frame frame = relume_frame_init();
    frame.colour = relume_host_image(RELUME_FORMAT_RGBA8, width, height, colour.data());
    frame.result = relume_host_image(RELUME_FORMAT_RGBA8, width, height, result.data());
    frame.flags = flags;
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

// A chip's name stands for its kernels in emulation.
class BuiltIn : public Clarity, public testing::WithParamInterface<std::string> {
 protected:
  static std::string device() { return GetParam().starts_with("gfx") ? "hip" : GetParam(); }

  void SetUp() override {
    if (GetParam().starts_with("gfx")) {
      SKIP_UNLESS_STANDIN_PLAYS(GetParam());
      standin_.emplace(GetParam());
    }
    if (GetParam() == "vulkan") {
      if (api::Device::list("vulkan").empty()) SKIP_OR_FAIL("vulkan", relume_last_message());
      SKIP_UNLESS_FULL_RUN();
    }
    open(device());
  }
  void TearDown() override { open("cpu"); }

 private:
  std::optional<test::StandIn> standin_;
};

TEST_P(BuiltIn, LightAgreesWithPyTorch) {
  constexpr std::uint32_t across = 128, down = 72;
  std::string file = test::content_of("models/light.safetensors");
  file.replace(file.find("384x216"), 7, "128x072");  // so that the case is small
  const MappedFile depth(test::data_file("light/depth.r16f"));
  const Pixels input = rgba_of(MappedFile(test::data_file("light/frames.rgb8")).bytes());
  const Pixels expected = rgba_of(MappedFile(test::data_file("light/expected.rgb8")).bytes());
  ASSERT_LT(decibels(input, expected), 35) << "doing nothing must not pass";

  Pixels result = input;
  relume_frame frame = relume_frame_init();
  frame.colour = frame.result = relume_host_image(RELUME_FORMAT_RGBA8, across, down, result.data());
  frame.depth = relume_host_image(RELUME_FORMAT_R16F, across, down, depth.bytes().data());
  frame.depth_kind = RELUME_DEPTH_LINEAR;
  frame.field_of_view = 60;
  api::Pass(api::Device(device()), api::Model::load_memory(file.data(), file.size())).run(frame);
  EXPECT_GT(decibels(result, expected), 45);
}

TEST_P(BuiltIn, ClarityAgreesWithPyTorchOverASequence) {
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
INSTANTIATE_TEST_SUITE_P(Devices, BuiltIn,
                         testing::Values("reference", "cpu", "auto", "vulkan", "gfx1100", "gfx1201"),
                         [](const auto& test) { return test.param; });

TEST_F(Clarity, SettlesOnEqualFramesAfterOthers) {
  for (const std::uint32_t flags : {RELUME_FRAME_STILL, RELUME_FRAME_ESTIMATE_MOTION}) {
    enhance(read_frame("frames.rgb8", 0), nullptr, flags);
    const Pixels still = read_frame("frames.rgb8", 2);
    for (int frame = 0; frame < 20; ++frame) enhance(still, nullptr, flags);
    const Pixels late = enhance(still, nullptr, flags), later = enhance(still, nullptr, flags);
    for (std::size_t at = 0; at < late.size(); ++at) ASSERT_NEAR(late[at], later[at], 1) << at;
  }
}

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
  settings.structure = 0;
  EXPECT_EQ(enhance_with(settings), read_frame("frames.rgb8", 0));
  double weaker = 0;
  for (const float structure : {0.5F, 1.0F, 2.0F}) {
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
