#include "files/video/movie.hpp"

#include "files/cropping.hpp"
#include "files/enhancer.hpp"
#include "files/picture_file.hpp"
#include "files/video/pixel_formats.hpp"

namespace relume::files {
namespace {

// Video can tag only some colour spaces, and holds no linear light.
bool keeps_colour(const Picture& picture) {
  return picture.samples() != Samples::f32 && code_points_of(picture.colour);
}

Picture picture_in(const Task& task, const EnhanceOptions& options) {
  if (task.kind != Task::Kind::dump) return read_picture(task.input, options.layers);
  Frame frame = read_dump(task.input.string());
  return as_recorded(std::move(frame.picture), frame.dump->frame().encoding);
}

Footage footage_of(std::span<const Task> tasks, const EnhanceOptions& options) {
  const Picture first = picture_in(tasks.back(), options);
  const std::filesystem::path& path = tasks.back().output;
  Footage footage;
  for (const Task& task : tasks) {
    if (!first.has_alpha || footage.transparency != Transparency::none) break;
    if (task.output.empty()) continue;
    const Picture picture = picture_in(task, options);
    if (has_transparency(in_window(picture, picture.frame()))) footage.transparency = Transparency::partial;
  }

  VideoFormat& format = footage.clip.format;
  format.size =
      checked_size(first.frame().size.width * (options.side_by_side ? 2LL : 1LL), first.frame().size.height);
  format.rate = options.rate;
  format.tags.set_space(keeps_colour(first) && !first.colour.is_srgb() ? *code_points_of(first.colour)
                                                                       : CodePoints{1, 1});
  const bool has_alpha = footage.transparency != Transparency::none;
  format.layout = {PixelLayout::Model::rgb, 0, 0, first.samples() == Samples::u8 ? 8 : 16, has_alpha};

  // Few players take more than 4:2:0, or more than 8 bits without HDR.
  const std::string encoder = options.codec.empty() ? container_of(path).encoders[0] : options.codec;
  if (Encoder::is_for_delivery(encoder) && !has_alpha && given_option(options, "pix_fmt").empty()) {
    const int shift = format.size.width % 2 == 0 && format.size.height % 2 == 0 ? 1 : 0;
    format.layout = {PixelLayout::Model::yuv, shift, shift, first.samples() == Samples::u16 ? 10 : 8};
    format.tags.matrix = format.tags.primaries == "bt2020" ? "bt2020nc" : "bt709";
    format.tags.range = "tv";
  }
  footage.clip.pixel_format = name_of(format.layout);
  return footage;
}

}  // namespace

Movie::Movie(std::span<const Task> tasks, const EnhanceOptions& options)
    : view_(options.view),
      footage_(footage_of(tasks, options)),
      writer_(footage_, tasks.back().output, options) {}

void Movie::add(const Picture& result) {
  const VideoFormat& format = footage_.clip.format;
  Picture whole = in_window(result, result.frame());
  if (whole.size() != format.size) {
    fail(Fault::format, "it is {}x{}, and the video {}x{}", whole.size().width, whole.size().height,
         format.size.width, format.size.height);
  }
  if (!format.layout.alpha && has_transparency(whole))
    fail(Fault::format, "it alone has transparency, which the video would lose");
  if (!keeps_colour(whole)) whole = in_standard_colours(whole, Samples::u16, view_);
  const Time time = time_of(static_cast<double>(frames_++) / format.rate.value());
  writer_.write({planes_of(whole, format), time, frames_});
}

}  // namespace relume::files
