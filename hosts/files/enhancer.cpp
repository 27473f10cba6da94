#include "files/enhancer.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/utf8.hpp"
#include "files/console.hpp"
#include "files/picture_file.hpp"

namespace relume::files {
namespace {

relume_image image_of(const Picture& picture) {
  constexpr relume_format formats[] = {RELUME_FORMAT_RGBA8, RELUME_FORMAT_RGBA16, RELUME_FORMAT_RGBA32F};
  return relume_host_image(formats[static_cast<int>(picture.samples())], picture.size().width,
                           picture.size().height, picture.row(0));
}

relume_image image_of(const std::optional<Guide>& guide, relume_format format) {
  if (!guide) return {};
  return relume_host_image(format, guide->size.width, guide->size.height, guide->values.data());
}

api::Model load_model(const EnhanceOptions& options) {
  if (!options.model.empty()) return api::Model::load(options.model, options.network);
  return api::Model::load_default();
}

// A dump holds floats whatever its encoding, but a Picture's floats mean linear light.
Picture as_codes(const Picture& floats) {
  Picture codes = floats.blank(floats.size(), Samples::u16);
  const std::size_t row = 4 * static_cast<std::size_t>(floats.size().width);
  for (int y = 0; y < floats.size().height; ++y)
    store_row(floats.pixels<float>().subspan(y * row, row), codes, y);
  return codes;
}

}  // namespace

Frame read_dump(const std::string& path) {
  Frame frame;
  try {
    frame.dump.emplace(path);
  } catch (const api::Error& error) {
    throw Failure(Fault::format, error.what());
  }
  const relume_image& colour = frame.dump->frame().colour;
  frame.picture = Picture(checked_size(colour.width, colour.height), Samples::f32);
  std::memcpy(frame.picture.row(0), colour.host, frame.picture.pixels().size());
  return frame;
}

bool Enhancer::uses_history(const Frame& frame) const {
  if (frame.dump) return frame.dump->settings().history != 0;
  return options_.history == History::automatic ? frame.motion || frame.of_video
                                                : options_.history != History::off;
}

void Enhancer::open() try {
  relume_set_log(
      [](void*, relume_log_level level, const char* message) {
        if (level == RELUME_LOG_WARNING) say(message);  // errors come back from the call that met them
      },
      nullptr);
  if (!options_.mask.empty()) mask_ = read_picture(utf8_path(options_.mask));
  const api::Model model = load_model(options_);
  const api::Device device(options_.device);
  if (options_.device == "auto" && !options_.quiet) {
    const relume_device_info info = device.info();
    say(fmt::format("using {} ({})", info.id, info.name));
  }
  pass_ = api::Pass(device, model);
  if (!options_.dump_folder.empty()) {
    std::filesystem::create_directories(utf8_path(options_.dump_folder));
    pass_.dump(options_.dump_folder, std::numeric_limits<std::uint32_t>::max());
  }
} catch (const std::runtime_error& error) {
  throw JobFailure(error.what());
}

relume_frame Enhancer::describe(const Frame& frame) const {
  const bool linear = frame.picture.samples() == Samples::f32;
  relume_frame job = relume_frame_init();
  job.colour = image_of(frame.picture);
  job.encoding = linear ? RELUME_ENCODING_LINEAR : frame.pq ? RELUME_ENCODING_PQ : RELUME_ENCODING_DISPLAY;
  job.exposure = options_.exposure;
  if (linear && frame.picture.has_alpha) job.flags |= RELUME_FRAME_PREMULTIPLIED;
  if (mask_) job.mask = image_of(*mask_);

  // With no history to average it, noise that changed from frame to frame would only flicker.
  job.number = 0;
  if (!uses_history(frame)) return job;
  job.number = frame.number;
  if (!frame.motion)
    job.flags |= options_.history == History::still ? RELUME_FRAME_STILL : RELUME_FRAME_ESTIMATE_MOTION;
  job.motion = image_of(frame.motion, RELUME_FORMAT_RG32F);
  std::ranges::copy(options_.motion_scale, job.motion_scale);
  job.depth = image_of(frame.depth, RELUME_FORMAT_R32F);
  job.depth_kind = RELUME_DEPTH_LINEAR;
  return job;
}

Picture Enhancer::run(const Frame& frame) try {
  relume_settings settings = frame.dump ? frame.dump->settings() : options_.settings;
  settings.history = uses_history(frame) ? 1 : 0;
  pass_.configure(settings);

  Picture result = frame.picture.blank(frame.picture.size(), frame.picture.samples());
  relume_frame job = frame.dump ? frame.dump->frame() : describe(frame);
  job.result = image_of(result);
  if (!frame.follows) job.flags |= RELUME_FRAME_RESET;
  if (pass_.run(job).status != RELUME_OK) throw JobFailure(relume_last_message());
  return result;
} catch (const api::Error& error) {
  if (error.status() == RELUME_ERROR_DEVICE) throw JobFailure(error.what());
  throw Failure(Fault::unsupported, error.what());
}

Picture Enhancer::enhance(const Frame& frame) {
  if (!pass_) open();
  Picture result = run(frame);
  if (options_.side_by_side) result = side_by_side(frame.picture, result);
  const relume_encoding encoding = frame.dump ? frame.dump->frame().encoding : RELUME_ENCODING_LINEAR;
  if (encoding == RELUME_ENCODING_DISPLAY || encoding == RELUME_ENCODING_PQ) return as_codes(result);
  return result;
}

}  // namespace relume::files
