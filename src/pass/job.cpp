#include "pass/job.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.hpp"
#include "pass/handles.hpp"

namespace relume::pass {
namespace {

using frame::Format;

constexpr std::uint32_t convention_flags =
    RELUME_FRAME_PREMULTIPLIED | RELUME_FRAME_JITTERED_COLOUR | RELUME_FRAME_JITTERED_MOTION;
constexpr std::uint32_t known_flags = convention_flags | RELUME_FRAME_RESET | RELUME_FRAME_STILL |
                                      RELUME_FRAME_ESTIMATE_MOTION | RELUME_FRAME_GAP;

// The formats from `first` to `last`, a bit for each.
constexpr unsigned formats(Format first, Format last) {
  return (2U << static_cast<int>(last)) - (1U << static_cast<int>(first));
}

struct RoleRule {
  const char* name;
  relume_image relume_frame::* image;
  unsigned formats;
};

constexpr unsigned colour_formats = formats(Format::rgba8, Format::rgba32f);
constexpr unsigned vector_formats = formats(Format::rgba16f, Format::rg32f);
constexpr ByRole<RoleRule> rules{{
    {"colour", &relume_frame::colour, colour_formats},
    {"motion", &relume_frame::motion, vector_formats},
    {"depth", &relume_frame::depth, formats(Format::r16, Format::r32f)},
    {"mask", &relume_frame::mask, colour_formats},
    {"exposure_image", &relume_frame::exposure_image,
     formats(Format::r11g11b10f, Format::rg32f) | formats(Format::r16f, Format::r32f)},
    {"result", &relume_frame::result, colour_formats},
    {"residual", &relume_frame::residual, formats(Format::rgba16f, Format::rgba32f)},
    {"used_exposure", &relume_frame::used_exposure, formats(Format::r32f, Format::r32f)},
}};

void check_inside(const char* name, const Context& context, const relume_buffer& buffer, std::uint64_t offset,
                  std::uint64_t bytes) {
  if (buffer.context.get() != &context) {
    fail(Fault::invalid_argument, "{}: the buffer is not of the pass's device handle", name);
  }
  if (offset > buffer.bytes || bytes > buffer.bytes - offset) {
    fail(Fault::invalid_argument, "{}: {} bytes at offset {} do not fit in a buffer of {}", name, bytes,
         offset, buffer.bytes);
  }
}

void attach(const Context& context, const RoleRule& rule, const relume_image& given, frame::Image& image,
            Attachment& attachment) {
  if (given.format < 0 || given.format > RELUME_FORMAT_R32F || (rule.formats >> given.format & 1) == 0) {
    fail(Fault::unsupported, "{}: format {} is not supported for this image", rule.name, given.format);
  }
  check_size(rule.name, given.width, given.height);
  image = packed_image(static_cast<Format>(given.format),
                       {static_cast<int>(given.width), static_cast<int>(given.height)});
  frame::Image pitched = image;
  if (given.row_pitch != 0) pitched.row_bytes = given.row_pitch;
  if (pitched.row_bytes < image.row_bytes) {
    fail(Fault::invalid_argument, "{}: a row pitch of {} is less than a row's {} bytes", rule.name,
         given.row_pitch, image.row_bytes);
  }

  const relume_buffer* buffer = given.buffer;
  if (buffer != nullptr) check_inside(rule.name, context, *buffer, given.offset, span_bytes(pitched));
  if (buffer == nullptr || !buffer->memory) {
    attachment.host = buffer != nullptr ? buffer->host + given.offset : static_cast<std::byte*>(given.host);
    attachment.host_pitch = pitched.row_bytes;
    if (attachment.host == nullptr) fail(Fault::invalid_argument, "{}: it has no pixels", rule.name);
    return;
  }
  attachment.on_device = buffer->memory;
  image = pitched;
  image.pixels = buffer->memory.get() + given.offset;
  if ((reinterpret_cast<std::uintptr_t>(image.pixels) | image.row_bytes) % image.pixel_bytes != 0) {
    fail(Fault::invalid_argument, "{}: its address and row pitch must be multiples of {}", rule.name,
         image.pixel_bytes);
  }
}

Sync make_sync(const char* name, const Context& context, const relume_sync& given) {
  Sync sync{.value = given.value};
  if (given.semaphore != nullptr) {
    if (given.semaphore->context.get() != &context) {
      fail(Fault::invalid_argument, "{}: the semaphore is not of the pass's device handle", name);
    }
    sync.semaphore = given.semaphore->semaphore;
  }
  if (const relume_buffer* buffer = given.flag_buffer) {
    check_inside(name, context, *buffer, given.flag_offset, sizeof(std::uint32_t));
    if (!buffer->memory) fail(Fault::unsupported, "{}: a flag needs memory that the device shares", name);
    sync.flag = Memory(buffer->memory, buffer->memory.get() + given.flag_offset);
    if (reinterpret_cast<std::uintptr_t>(sync.flag.get()) % sizeof(std::uint32_t) != 0) {
      fail(Fault::invalid_argument, "{}: a flag's address must be a multiple of 4", name);
    }
  }
  return sync;
}

void check_images_agree(const Frame& frame) {
  const auto require = [](bool condition, const char* message) {
    if (!condition) fail(Fault::invalid_argument, "{}", message);
  };
  const auto& images = frame.images;
  require(frame.has(colour), "colour: a frame needs one");
  require(frame.has(result) || frame.has(residual), "a frame needs a result or a residual to write");
  require(!frame.has(result) ||
              (images[result].size == frame.size() && images[result].format == images[colour].format),
          "result: it must have the colour's size and format");
  require(!frame.has(residual) || images[residual].size == frame.size(),
          "residual: it must have the colour's size");
  require(!frame.has(used_exposure) || images[used_exposure].size == Size{1, 1},
          "used_exposure: it must be 1x1");
}

}  // namespace

Size Frame::model_size() const {
  const auto scaled = [&](int side) {
    return std::max(static_cast<int>(std::lround(side * settings.model_resolution)), 1);
  };
  return {scaled(size().width), scaled(size().height)};
}

frame::Source Frame::source() const {
  using frame::Encoding;
  const Encoding encoding = given.encoding == RELUME_ENCODING_DISPLAY ? Encoding::display
                            : given.encoding == RELUME_ENCODING_PQ    ? Encoding::pq
                                                                      : Encoding::linear;
  return {images[colour], encoding, static_cast<frame::Curve>(settings.curve),
          has(RELUME_FRAME_PREMULTIPLIED), settings.colour_strength};
}

bool Frame::breaks_with(const Frame& earlier) const {
  const auto discrete = [](const Frame& frame) {
    return std::tuple(frame.size(), frame.model_size(), frame.given.encoding, frame.given.depth_kind,
                      frame.given.flags & convention_flags);
  };
  return discrete(*this) != discrete(earlier) || change_resets_history(earlier.settings, settings);
}

std::size_t span_bytes(const frame::Image& image) {
  return std::size_t{image.row_bytes} * (image.size.height - 1) + image.size.width * image.pixel_bytes;
}

frame::Image packed_image(Format format, Size size, void* pixels) {
  const int pixel_bytes = frame::bytes_of(format);
  return {static_cast<std::byte*>(pixels), format, pixel_bytes,
          static_cast<std::uint32_t>(size.width * pixel_bytes), size};
}

int Job::host_images() const {
  return static_cast<int>(std::ranges::count_if(
      attachments, [](const Attachment& attachment) { return attachment.host != nullptr; }));
}

void check_size(const char* name, std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) fail(Fault::invalid_argument, "{}: {}x{} is empty", name, width, height);
  if (width > largest_side || height > largest_side || width * height > largest_area) {
    fail(Fault::unsupported, "{}: {}x{} is past the limit of {} a side and {} pixels", name, width, height,
         largest_side, largest_area);
  }
}

void check_conventions(const relume_frame& given) {
  if ((given.flags & ~known_flags) != 0)
    fail(Fault::unsupported, "unknown frame flags {:#x}", given.flags & ~known_flags);
  check_range("encoding", given.encoding, RELUME_ENCODING_DISPLAY, RELUME_ENCODING_PQ);
  check_range("depth_kind", given.depth_kind, RELUME_DEPTH_DETECT, RELUME_DEPTH_LINEAR);
}

Job make_job(const Context& context, const relume_frame& given, const relume_settings& settings) {
  check_conventions(given);
  Job job{.frame = {.given = given, .settings = settings},
          .wait = make_sync("wait", context, given.wait),
          .signal = make_sync("signal", context, given.signal)};
  for (std::size_t role = 0; role < rules.size(); ++role) {
    const relume_image& image = given.*rules[role].image;
    if (image.format != RELUME_FORMAT_NONE)
      attach(context, rules[role], image, job.frame.images[role], job.attachments[role]);
  }
  check_images_agree(job.frame);
  if (job.frame.has(RELUME_FRAME_GAP)) job.frame.continuity = Continuity::gap;
  if (job.frame.has(RELUME_FRAME_RESET)) job.frame.continuity = Continuity::reset;
  return job;
}

}  // namespace relume::pass
