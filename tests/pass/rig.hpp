#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <relume/relume.hpp>

#include "frame/rgb.hpp"
#include "pass/scripted_device.hpp"

namespace relume::test {

// An image in host memory.
template <class Pixel, relume_format format>
struct Pixels {
  Size size;
  std::vector<Pixel> values;

  explicit Pixels(Size extent, Pixel value = {}) : size(extent), values(extent.area(), value) {}
  template <std::invocable<int, int> Paint>
  Pixels(Size extent, Paint paint) : size(extent) {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) values.push_back(paint(x, y));
    }
  }

  Pixel& operator()(int x, int y) { return values[y * size.width + x]; }
  const Pixel& operator()(int x, int y) const { return values[y * size.width + x]; }
  operator relume_image() const { return relume_host_image(format, size.width, size.height, values.data()); }
  bool operator==(const Pixels& other) const {
    return size == other.size &&
           std::memcmp(values.data(), other.values.data(), values.size() * sizeof(Pixel)) == 0;
  }
};

using Colours = Pixels<frame::Rgba, RELUME_FORMAT_RGBA32F>;
using Motion = Pixels<frame::Point, RELUME_FORMAT_RG32F>;
using Depth = Pixels<float, RELUME_FORMAT_R32F>;

inline frame::Rgba grey(float value) { return {frame::grey(value), 1}; }

// Unrelated values from 0.25 to 0.75 that a half holds exactly.
frame::Rgba texture(int x, int y);

double psnr(const Colours& one, const Colours& other);

// A test failure unless the status is `expected`, and its message has that text in it.
void expect_refused(relume_status actual, relume_status expected, const std::string& message);

// A pass with the frame and the settings that it runs next.
class Session {
 public:
  Session(const api::Device& device, const api::Model& model, relume_mode mode = RELUME_MODE_OFFLINE);

  // The finished frame. A test failure unless the status is `expected`.
  Colours run(const Colours& colour, relume_status expected = RELUME_OK);
  [[nodiscard]] bool reported(std::uint32_t flag) const { return (report.flags & flag) != 0; }

  api::Pass pass;
  relume_frame frame = relume_frame_init();
  relume_settings settings = relume_settings_init();
  relume_report report = relume_report_init();

 protected:
  Session() = default;
};

// A session on a ScriptedDevice, and by its clock.
class Rig : public Session {
 public:
  explicit Rig(const std::string& device_name = "cpu", relume_mode mode = RELUME_MODE_OFFLINE,
               std::uint32_t wait_limit_ms = 200);

  // The green history that the network was given, as a proxy value.
  [[nodiscard]] float recalled(int x, int y) const { return script->lanes(x, y)[8] * 8 + 0.5F; }

  std::shared_ptr<ScriptedDevice> script;
  api::Device device;
  api::Model model;
};

inline constexpr float rig_blend_scale = 0.73974609375F;

api::Model model_handle(Model model);

// Collects the log for as long as it lives.
class LogLines {
 public:
  LogLines();
  LogLines(const LogLines&) = delete;
  LogLines& operator=(const LogLines&) = delete;
  ~LogLines() { relume_set_log(nullptr, nullptr); }

  [[nodiscard]] int count(std::string_view part) const;

 private:
  std::vector<std::string> lines_;
};

// Runs on each kind of device that the machine has.
class OnEachDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
};

#define INSTANTIATE_ON_EACH_DEVICE(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "cuda", "hip", "vulkan"), \
                           [](const auto& test) { return std::string(test.param); })

}  // namespace relume::test
