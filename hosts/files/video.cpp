#include "files/video.hpp"

#include <cerrno>
#include <functional>
#include <future>

#include "files/console.hpp"
#include "files/ffmpeg.hpp"
#include "files/interrupt.hpp"
#include "files/picture_file.hpp"
#include "files/system.hpp"

namespace relume::files {
namespace {

struct Pump {
  std::function<std::optional<TimedPicture>()> read;
  std::function<void(const TimedPicture&)> write;
  bool pq = false;

  // One frame is being read and one written while the one between them is enhanced.
  void run(Enhancer& enhancer, Progress progress) const {
    auto next = std::async(std::launch::async, read);
    std::future<void> written;
    for (std::int64_t number = 0; auto frame = next.get(); ++number) {
      stop_if_interrupted();
      next = std::async(std::launch::async, read);
      if (pq) frame->picture.colour.transfer = Transfer::pq;
      frame->picture = enhancer.enhance(
          {.picture = std::move(frame->picture), .number = number, .follows = number > 0, .of_video = true});
      if (written.valid()) written.get();
      written = std::async(std::launch::async, write, std::move(*frame));
      progress.advance();
    }
    if (written.valid()) written.get();
  }
};

}  // namespace

void enhance_video(const Task& task, Enhancer& enhancer, const EnhanceOptions& options) {
  const Clip clip = about_file(task.input, [&] { return Clip(task.input); });
  check_writable(task.output);
  about_file(task.input, [&] {
    const DelayInterrupts until_cleaned_up;
    VideoReader reader(clip);
    VideoWriter writer(clip, task.output, options);
    const Pump pump{.read = [&] { return reader.read(); },
                    .write = [&](const TimedPicture& frame) { writer.write(frame); },
                    .pq = clip.transfer == "smpte2084"};
    pump.run(enhancer, Progress(clip.frames, options.quiet));
    stop_if_interrupted();
    writer.commit();
  });
  if (!options.quiet) announce(task.output);
}

void enhance_raw_frames(Enhancer& enhancer, const EnhanceOptions& options) {
  const Size size = checked_size(options.raw_size.width, options.raw_size.height);
  pass_bytes_unchanged(stdin);
  pass_bytes_unchanged(stdout);
  const auto read = [&]() -> std::optional<TimedPicture> {
    Picture picture(size, options.raw_samples);
    const std::size_t wanted = picture.pixels().size();
    const std::size_t got = std::fread(picture.row(0), 1, wanted, stdin);
    if (std::ferror(stdin) != 0)
      fail(Fault::file, "stdin: cannot read: {}", std::generic_category().message(errno));
    if (got == 0) return std::nullopt;
    if (got < wanted)
      fail(Fault::format, "stdin: the last frame is cut off after {} of {} bytes", got, wanted);
    return TimedPicture{std::move(picture), 0};
  };
  const auto write = [](const TimedPicture& frame) {
    const auto pixels = frame.picture.pixels();
    if (std::fwrite(pixels.data(), pixels.size(), 1, stdout) != 1 || std::fflush(stdout) != 0) {
      fail(Fault::file, "stdout: cannot write: {}", std::generic_category().message(errno));
    }
  };
  Pump{read, write}.run(enhancer, Progress(0, options.quiet));
}

}  // namespace relume::files
