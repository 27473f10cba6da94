#include "pass/rig.hpp"

#include <algorithm>
#include <cmath>

#include "backends/devices.hpp"
#include "base/error.hpp"
#include "frame/noise.hpp"
#include "jobs/handles.hpp"
#include "jobs/job_queue.hpp"
#include "support/environment.hpp"

namespace relume::test {

frame::Rgba texture(int x, int y) {
  const std::uint32_t bits = frame::noise_seed(x, y, 77);
  const auto channel = [&](int shift) { return 0.25F + static_cast<float>(bits >> shift & 127) / 256; };
  return {{channel(0), channel(8), channel(16)}, 1};
}

double psnr(const Colours& one, const Colours& other) {
  double squares = 0;
  for (std::size_t index = 0; index < one.values.size(); ++index) {
    const frame::Rgb error = one.values[index].rgb - other.values[index].rgb;
    squares += error.r * error.r + error.g * error.g + error.b * error.b;
  }
  return -10 * std::log10(squares / (3 * one.values.size()));
}

void expect_refused(relume_status actual, relume_status expected, const std::string& message) {
  EXPECT_EQ(actual, expected) << message;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, message, relume_last_message());
}

Session::Session(const api::Device& device, const api::Model& model, relume_mode mode) {
  relume_pass_options options = relume_pass_options_init();
  options.mode = mode;
  pass = api::Pass(device, model, options);
}

Colours Session::run(const Colours& colour, relume_status expected) {
  Colours result = colour;
  frame.colour = colour;
  frame.result = result;
  pass.configure(settings);
  EXPECT_EQ(relume_pass_run(pass.get(), &frame, &report), expected) << relume_last_message();
  return result;
}

api::Model model_handle(Model model) {
  api::Model handle;
  handle.reset(new relume_model{{{std::make_shared<const Model>(std::move(model))}}});
  return handle;
}

Rig::Rig(const std::string& device_name, relume_mode mode, std::uint32_t wait_limit_ms)
    : script(std::make_shared<ScriptedDevice>(open_device(device_name))),
      model(model_handle({Topology::tiny(), {}, to_half(rig_blend_scale)})) {
  device.reset(new relume_device{std::make_shared<jobs::Context>(script)});
  relume_pass_options options = relume_pass_options_init();
  options.mode = mode;
  options.wait_limit_ms = wait_limit_ms;
  pass.reset(new relume_pass(device.get()->context, model.get()->models, options,
                             [clock = script] { return clock->now(); }));
}

LogLines::LogLines() {
  relume_set_log([](void* self, relume_log_level,
                    const char* line) { static_cast<LogLines*>(self)->lines_.emplace_back(line); },
                 this);
}

int LogLines::count(std::string_view part) const {
  return static_cast<int>(std::ranges::count_if(
      lines_, [&](const std::string& line) { return line.find(part) != std::string::npos; }));
}

void OnEachDevice::SetUp() {
  if (std::string_view(GetParam()) == "vulkan" && !why_no_gpu().empty()) SKIP_UNLESS_FULL_RUN();
  try {
    // Held for the whole run: opening a GPU takes longer than most of these tests.
    static auto& open = *new std::map<std::string, std::shared_ptr<Device>>;
    if (!open[GetParam()]) open[GetParam()] = open_device(GetParam());
  } catch (const Failure& failure) {
    if (failure.fault() != Fault::no_device || std::string_view(GetParam()) == "cpu") throw;
    // A Radeon is emulated, by tests of its own.
    if (std::string_view(GetParam()) == "hip") GTEST_SKIP() << failure.what();
    SKIP_OR_FAIL(GetParam(), failure.what());
  }
}

}  // namespace relume::test
