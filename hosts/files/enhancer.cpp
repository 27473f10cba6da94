#include "files/enhancer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/utf8.hpp"
#include "files/console.hpp"
#include "files/cropping.hpp"
#include "files/pass_picture.hpp"
#include "files/picture_file.hpp"

namespace relume::files {
namespace {

relume_image image_of(const std::optional<Guide>& guide, relume_format format) {
  if (!guide) return {};
  return relume_host_image(format, guide->size.width, guide->size.height, guide->values.data());
}

// --network is for the DLL among the models.
api::Model load_model(const EnhanceOptions& options) {
  if (options.models.empty()) return api::Model::load_default();
  std::vector<api::Model> models;
  for (const std::string& name : options.models) {
    const bool is_open_model = options.models.size() > 1 && lower_extension(utf8_path(name)) != ".dll";
    models.push_back(api::Model::load(name, is_open_model ? "" : options.network));
  }
  return api::Model::chain(models);
}

void name_ignored_controls(const api::Model& model, const EnhanceOptions& options) {
  std::vector<std::string> flags;
  for (const relume_setting_info& setting : api::list_settings()) {
    const bool is_set = api::get_setting(options.settings, setting.name) != setting.default_value;
    if (is_set && !model.obeys(options.settings, setting.name))
      flags.push_back(fmt::format("--{}", setting.name));
  }
  if (!options.mask.empty() && !model.obeys(options.settings, "structure")) flags.emplace_back("--mask");
  if (!flags.empty()) say(fmt::format("the model ignores {}", fmt::join(flags, ", ")));
}

// The pass takes four floats a pixel.
Guide with_fourth_lane(Guide normals) {
  std::vector<float> padded(4 * normals.size.area());
  for (std::size_t at = 0; at < normals.values.size(); ++at) padded[at + at / 3] = normals.values[at];
  normals.values = std::move(padded);
  return normals;
}

relume_encoding encoding_of(const Picture& picture) {
  if (picture.samples() == Samples::f32 || picture.colour.transfer == Transfer::linear) {
    return RELUME_ENCODING_LINEAR;
  }
  return picture.colour.transfer == Transfer::pq ? RELUME_ENCODING_PQ : RELUME_ENCODING_DISPLAY;
}

[[noreturn]] void blame_job_or_file(const api::Error& error) {
  if (error.status() == RELUME_ERROR_DEVICE) throw JobFailure(error.what());
  throw Failure(Fault::unsupported, error.what());
}

}  // namespace

// A frame that a pass is working on.
struct Enhancer::Job {
  api::Pass& pass;
  PassPicture picture;
  std::optional<relume_encoding> dump_encoding;
  std::uint64_t number = 0;

  Job(api::Pass& its_pass, Picture original, Window canvas)
      : pass(its_pass), picture(std::move(original), canvas) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  // The pass writes to the picture even if nobody wants the result any more.
  ~Job() {
    if (number != 0) relume_pass_wait(pass.get(), number, nullptr);
  }

  void submit(const relume_settings& settings, relume_frame frame, bool follows) {
    pass.configure(settings);
    frame.result = picture.result_image();
    if (!follows) frame.flags |= RELUME_FRAME_RESET;
    number = pass.submit(frame);
    if (number == 0) throw JobFailure(relume_last_message());
  }
};

Picture as_recorded(Picture floats, relume_encoding encoding) {
  if (encoding != RELUME_ENCODING_DISPLAY && encoding != RELUME_ENCODING_PQ) return floats;
  constexpr CodePoints hdr10{.primaries = 9, .transfer = 16};
  Picture codes = floats.blank(floats.size(), Samples::u16);
  if (encoding == RELUME_ENCODING_PQ) codes.colour = colour_space_of(hdr10);
  change_rows(floats, codes, [](std::span<float>) {});
  return codes;
}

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

const api::Model& Enhancer::model() try {
  const std::scoped_lock lock(model_mutex_);
  if (!model_) model_ = load_model(options_);
  return model_;
} catch (const api::Error& error) {
  throw JobFailure(error.what());
}

bool Enhancer::wants_depth() { return options_.settings.light > 0 || model().info().needs_depth != 0; }

void Enhancer::open() try {
  relume_set_log(
      [](void*, relume_log_level level, const char* message) {
        if (level == RELUME_LOG_WARNING) say(message);  // errors come back from the call that met them
      },
      nullptr);
  if (!options_.mask.empty()) mask_ = read_picture(utf8_path(options_.mask));
  name_ignored_controls(model(), options_);
  device_ = api::Device(options_.device);
  if (options_.device == "auto" && !options_.quiet) {
    const relume_device_info info = device_.info();
    say(fmt::format("using {} ({})", info.id, info.name));
  }
  api::Pass& first = tracks_.emplace_back(api::Pass(device_, model_)).pass;
  if (!options_.dump_folder.empty()) {
    std::filesystem::create_directories(utf8_path(options_.dump_folder));
    first.dump(options_.dump_folder, std::numeric_limits<std::uint32_t>::max());
  }
} catch (const std::runtime_error& error) {
  throw JobFailure(error.what());
}

Enhancer::Track& Enhancer::track_of(const Frame& frame) {
  if (tracks_.empty()) open();
  while (tracks_.size() <= frame.track) tracks_.emplace_back(api::Pass(device_, model_));
  return tracks_[frame.track];
}

// History needs a window that stays put while the data's own moves. A picture that stands alone is cut to its
// subject, whose result then does not depend on where in a surround it lies.
Window Enhancer::canvas_for(const Frame& frame, const Track& track) const {
  const Picture& picture = frame.picture;
  if (uses_history(frame) || frame.depth || mask_) {
    const Window whole = around(picture.frame(), picture.window());
    return frame.follows && picture.placement && picture.frame() == track.frame ? around(whole, track.canvas)
                                                                                : whole;
  }
  if (!options_.dump_folder.empty()) return picture.window();
  return subject_of(picture, encoding_of(picture) != RELUME_ENCODING_DISPLAY);
}

relume_frame Enhancer::describe(const Picture& picture, const Frame& frame, bool history) const {
  relume_frame job = relume_frame_init();
  job.colour = image_of(picture);
  job.encoding = encoding_of(picture);
  job.exposure = options_.exposure;
  if (picture.has_alpha || picture.samples() == Samples::f32) job.flags |= RELUME_FRAME_PREMULTIPLIED;
  if (mask_) job.mask = image_of(*mask_);
  job.depth = image_of(frame.depth, RELUME_FORMAT_R32F);
  job.depth_kind = RELUME_DEPTH_LINEAR;
  job.normals = image_of(frame.normals, RELUME_FORMAT_RGBA32F);
  job.field_of_view = options_.field_of_view;

  // With no history to average it, noise that changed from frame to frame would only flicker.
  job.number = 0;
  if (!history) return job;
  job.number = frame.number;
  if (!frame.motion) {
    job.flags |= options_.history == History::still ? RELUME_FRAME_STILL : RELUME_FRAME_ESTIMATE_MOTION;
  }
  job.motion = image_of(frame.motion, RELUME_FORMAT_RG32F);
  std::ranges::copy(options_.motion_scale, job.motion_scale);
  return job;
}

std::unique_ptr<Enhancer::Job> Enhancer::submit_dump(Frame& frame, Track& track) {
  const Window whole = frame.picture.window();
  auto job = std::make_unique<Job>(track.pass, std::move(frame.picture), whole);
  job->dump_encoding = frame.dump->frame().encoding;
  job->submit(frame.dump->settings(), frame.dump->frame(), frame.follows);
  return job;
}

std::unique_ptr<Enhancer::Job> Enhancer::submit_picture(Frame& frame, Track& track) {
  const Window whole = frame.picture.frame(), canvas = canvas_for(frame, track);
  const bool history = uses_history(frame);
  track.frame = whole;
  track.canvas = canvas;
  if (frame.motion) frame.motion = in_window(std::move(*frame.motion), whole.size, canvas, 0);
  if (frame.depth) frame.depth = in_window(std::move(*frame.depth), whole.size, canvas, INFINITY);
  if (frame.normals)
    frame.normals = with_fourth_lane(in_window(std::move(*frame.normals), whole.size, canvas, 0));

  auto job = std::make_unique<Job>(track.pass, std::move(frame.picture), canvas);
  const Picture& given = job->picture.given();
  if (frame.motion && track.stillness.is_contradicted(given, *frame.motion, frame.follows))
    frame.motion.reset();
  relume_settings settings = options_.settings;
  settings.history = history ? 1 : 0;
  job->submit(settings, describe(given, frame, history), frame.follows);
  return job;
}

Picture Enhancer::finish(Job& job) try {
  const api::Outcome outcome = job.pass.wait(job.number);
  if (outcome.status != RELUME_OK) throw JobFailure(relume_last_message());
  if ((outcome.report.flags & RELUME_REPORT_DUMP_FAILED) != 0) lost_a_dump_ = true;
  if ((outcome.report.flags & RELUME_REPORT_NO_DEPTH) != 0 && !lacked_depth_.exchange(true)) {
    say("light does nothing without depth; see --depth");
  }
  Picture result = job.picture.take_result();
  if (options_.side_by_side) {
    result =
        side_by_side(in_window(job.picture.original(), result.frame()), in_window(result, result.frame()));
  }
  return job.dump_encoding ? as_recorded(std::move(result), *job.dump_encoding) : std::move(result);
} catch (const api::Error& error) {
  blame_job_or_file(error);
}

std::future<Picture> Enhancer::enhance(Frame frame) try {
  Track& track = track_of(frame);
  std::unique_ptr<Job> job = frame.dump ? submit_dump(frame, track) : submit_picture(frame, track);
  return std::async(std::launch::deferred, [this, job = std::move(job)] { return finish(*job); });
} catch (const api::Error& error) {
  blame_job_or_file(error);
}

}  // namespace relume::files
