#include "files/video/jobs.hpp"

#include <algorithm>

#include "files/interrupt.hpp"
#include "files/picture_file.hpp"
#include "files/system.hpp"
#include "files/video/pixel_formats.hpp"
#include "files/video/pump.hpp"
#include "files/video/writer.hpp"
#include "files/video/y4m.hpp"

namespace relume::files {
namespace {

// The frames that --frames, --from and --to leave. Times count from the first frame.
FrameRange wanted_frames(const Footage& footage, const EnhanceOptions& options) {
  const std::vector<Time>& times = footage.timeline.times;
  const auto first_from = [&](double time) -> std::int64_t {
    constexpr double rounding = 0.0006;  // of a container that counts milliseconds
    if (times.empty())
      return 1 + std::llround(std::ceil((time - rounding) * footage.clip.format.rate.value()));
    return 1 + (std::ranges::lower_bound(times, times[0] + time_of(time - rounding)) - times.begin());
  };
  FrameRange range = options.frames.value_or(FrameRange{1, std::numeric_limits<std::int64_t>::max()});
  range.first = std::max<std::int64_t>({range.first, first_from(options.from), 1});
  if (options.to) range.last = std::min(range.last, first_from(*options.to) - 1);
  if (range.last < range.first || (!times.empty() && range.first > std::ssize(times))) {
    fail(Fault::file, "no frame is in the range{}",
         times.empty() ? "" : fmt::format("; it has frames 1 to {}", times.size()));
  }
  return range;
}

Trim trim_of(const Timeline& timeline, FrameRange range) {
  Trim trim{.at_start = range.first > 1};
  if (range.last < std::ssize(timeline.times))
    trim.length = timeline.times[range.last] - timeline.times[range.first - 1];
  return trim;
}

Footage footage_in(const std::filesystem::path& input) {
  Footage footage;
  if (input == "-") {
    footage.clip.format = read_y4m_header();
    footage.clip.pixel_format = name_of(footage.clip.format.layout);
    if (footage.clip.format.layout.alpha) footage.transparency = Transparency::partial;
    return footage;
  }
  try {
    footage.clip = open_clip(input);
  } catch (const Failure& failure) {
    if (has_video_name(input)) throw;
    fail(failure.fault(), "not a picture that relume reads, and cannot be read as video: {}", failure.what());
  }
  footage.timeline = scan_timeline(footage.clip);
  return footage;
}

class VideoJob {
 public:
  VideoJob(const Task& task, const Footage& source, const EnhanceOptions& options)
      : task_(task),
        options_(options),
        source_(source),
        result_(source),
        range_(wanted_frames(source, options)),
        first_(std::max<std::int64_t>(range_.first - options.warmup, 1)) {
    VideoFormat& format = result_.clip.format;
    if (options.side_by_side) format.size = checked_size(2LL * format.size.width, format.size.height);
    if (task.kind == Task::Kind::video_to_pictures) {
      pictures_ = FramePattern::of(task.output);
      return;
    }
    if (!source.clip.path.empty()) result_.transparency = transparency_of(source.clip, source.timeline);
    if (task.output != "-") {
      writer_.emplace(result_, task.output, options, task.job_mark, trim_of(source.timeline, range_));
      return;
    }
    format = as_y4m(format);
    if (result_.transparency != Transparency::none && !format.layout.alpha) {
      fail(Fault::unsupported, "Y4M would lose the transparency");
    }
    write_y4m_header(format);
  }

  void run(Enhancer& enhancer) {
    if (!source_.clip.path.empty()) decoder_.emplace(source_.clip, source_.timeline, first_);
    const auto known = std::min(range_.last, std::ssize(source_.timeline.times)) - range_.first + 1;
    const Pump pump{.read = [&] { return read(); },
                    .write = [&](Pump::Item item) { write(std::move(item)); },
                    .by_fields = source_.clip.format.fields != Fields::progressive};
    pump.run(enhancer, Progress(std::max<std::int64_t>(known, 0), options_.quiet));

    const std::string warning = decoder_ ? decoder_->finish() : "";
    if (!warning.empty()) say(fmt::format("{}: {}", printable_path(task_.input), warning));
    const auto [width, height] = source_.clip.format.size;
    if (decoder_ && decoder_->has_scaled()) {
      say(fmt::format("{}: its frames change their size, and all become {}x{}", printable_path(task_.input),
                      width, height));
    }
    if (writer_) writer_->commit();
    if (writer_ && !options_.quiet) announce(task_.output);
    if (!writer_ && std::ranges::count(source_.clip.streams, "audio", &ClipStream::kind) > 0) {
      say(fmt::format("{}: leaves out the sound", printable_path(task_.output)));
    }
  }

 private:
  [[nodiscard]] bool changes_planes_in_place() const {
    return !pictures_ && !options_.side_by_side && result_.clip.format.layout == source_.clip.format.layout;
  }

  std::optional<Pump::Item> read() {
    const VideoFormat& format = source_.clip.format;
    while (last_read_ < range_.last) {
      auto frame = decoder_ ? decoder_->read() : read_y4m_frame(format, last_read_ + 1);
      if (!frame) break;
      last_read_ = frame->number;
      if (frame->number < first_) continue;
      Pump::Item item{picture_of(*frame, format), std::move(*frame), {}, last_read_ >= range_.first};
      if (changes_planes_in_place()) item.original = item.picture.copy();
      return item;
    }
    return std::nullopt;
  }

  void write(Pump::Item item) {
    const VideoFormat& format = result_.clip.format;
    if (pictures_) return write_picture_of(item);
    if (changes_planes_in_place()) {
      add_change(item.original, item.picture, item.frame, format);
    } else {
      item.frame.planes = planes_of(item.picture, format);
    }
    if (writer_) return writer_->write(std::move(item.frame));
    write_y4m_frame(item.frame);
  }

  void write_picture_of(Pump::Item& item) {
    const std::filesystem::path path = pictures_->with(item.frame.number);
    if (identity_of(path) && identity_of(path) == identity_of(task_.input)) {
      fail(Fault::file, "{}: will not write over an input; choose another name with -o",
           printable_path(path));
    }
    const bool is_shallow = source_.clip.format.layout.bits == 8 && format_to_write(path).stores(Samples::u8);
    if (is_shallow) item.picture = converted(item.picture, Samples::u8);
    const std::string left_out = write_picture(path, item.picture, options_.view);
    if (!left_out.empty() && item.frame.number == range_.first)
      say(fmt::format("{}: leaves out {}", printable_path(path), left_out));
    if (!options_.quiet) announce(path);
  }

  const Task& task_;
  const EnhanceOptions& options_;
  const Footage& source_;
  Footage result_;
  FrameRange range_;
  std::int64_t first_;  // with the warm-up
  std::int64_t last_read_ = 0;
  std::optional<FramePattern> pictures_;
  std::optional<VideoWriter> writer_;
  std::optional<Decoder> decoder_;
};

}  // namespace

void enhance_video(const Task& task, Enhancer& enhancer, const EnhanceOptions& options) {
  prepare_for_frames(stdin);
  if (task.output == "-") prepare_for_frames(stdout);
  const auto job = [&] {
    Footage footage = footage_in(task.input);
    std::optional<DelayInterrupts> until_cleaned_up;
    if (task.output != "-") until_cleaned_up.emplace();
    try {
      VideoJob(task, footage, options).run(enhancer);
    } catch (const LargerFrames& larger) {
      if (task.output == "-") fail(Fault::unsupported, "its frames grow, which those of Y4M cannot");
      footage.clip.format.size = larger.size;
      VideoJob(task, footage, options).run(enhancer);
    }
  };
  if (task.input == "-") return job();
  about_file(task.input, job);
}

void enhance_raw_frames(Enhancer& enhancer, const EnhanceOptions& options) {
  const Size size = checked_size(options.raw_size.width, options.raw_size.height);
  prepare_for_frames(stdin);
  prepare_for_frames(stdout);
  std::int64_t frames = 0;
  const auto read = [&]() -> std::optional<Pump::Item> {
    Pump::Item item{Picture(size, options.raw_samples), {.number = ++frames}};
    if (!read_raw_frame(item.picture.pixels())) return std::nullopt;
    // Alpha that is zero throughout is only padding.
    const std::span<const std::byte> bytes = item.picture.pixels();
    const std::size_t step = bytes_per_pixel(options.raw_samples);
    for (std::size_t at = step - 1; at < bytes.size() && !item.picture.has_alpha; at += step) {
      item.picture.has_alpha = bytes[at] != std::byte{0};
    }
    return item;
  };
  const auto write = [](const Pump::Item& item) { write_raw_frame(item.picture.pixels()); };
  Pump{read, write}.run(enhancer, Progress(0, options.quiet));
}

}  // namespace relume::files
