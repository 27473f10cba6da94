#include "files/resume.hpp"

#include <fmt/ranges.h>

#include <relume/relume.hpp>

#include "base/sha256.hpp"
#include "base/utf8.hpp"
#include "files/picture_file.hpp"
#include "files/video/timeline.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;

// SHA-256 would add half a second to every job that names a large model. A folder's manifest has its digests.
std::size_t hash_of(const std::string& name) try {
  if (name.empty()) return 0;
  std::error_code ignored;
  const fs::path path = utf8_path(name);
  const MappedFile file(fs::is_directory(path, ignored) ? path / "manifest.json" : path);
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()});
} catch (const Failure&) {
  return std::hash<std::string>()(name);  // a built-in model, or an error that is reported when it is opened
}

}  // namespace

std::string job_mark(const EnhanceOptions& options, bool of_video) {
  std::string text = fmt::format("{}\n{} {}\n", relume_version(), options.network, hash_of(options.mask));
  for (const std::string& model : options.models) text += fmt::format("model {}\n", hash_of(model));
  for (const relume_setting_info& setting : api::list_settings()) {
    text += fmt::format("{}={}\n", setting.name, api::get_setting(options.settings, setting.name));
  }
  text +=
      fmt::format("{} {} {} {} {}\n", options.exposure, static_cast<int>(options.history),
                  static_cast<int>(options.view), options.side_by_side, fmt::join(options.motion_scale, ","));
  text += fmt::format("{}\n{}\n{}\n{}\n{}\n", fmt::join(options.layers, ","), options.motion_layer,
                      options.depth_layer, options.motion_files, options.depth_files);
  text += fmt::format("{} {}\n", options.normal_files, options.field_of_view);
  if (of_video) {
    const FrameRange range = options.frames.value_or(FrameRange{});
    text +=
        fmt::format("{} {} {} {} {} {} {}", options.codec, options.crf.value_or(-1), options.encoder_options,
                    options.from, options.to.value_or(-1), range.first, range.last);
  }
  return std::string(job_mark_start) + sha256(std::as_bytes(std::span(text))).substr(0, 16);
}

bool is_done(const Task& task, const fs::path& output) try {
  std::error_code ignored;
  const fs::file_time_type written = fs::last_write_time(output, ignored);
  for (const fs::path& source : {task.input, task.motion, task.depth, task.normals}) {
    if (fs::last_write_time(source, ignored) > written) return false;
  }
  if (task.kind == Task::Kind::video_to_pictures || task.input == "-") return false;
  if (task.kind == Task::Kind::video) {
    const Clip result = probe_clip(output);
    if (tag_in(result.video_stream().tags, "encoder") != task.job_mark) return false;
    scan_timeline(result);
    return true;
  }
  if (read_file(output).find(task.job_mark) == std::string::npos) return false;
  read_picture(output);
  return true;
} catch (const Failure&) {
  return false;
}

}  // namespace relume::files
