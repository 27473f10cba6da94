#include "jobs/job.hpp"

#include "base/error.hpp"
#include "jobs/handles.hpp"
#include "pass/settings.hpp"

namespace relume::jobs {
namespace {

using frame::Format;
using pass::check_range;
using pass::span_bytes;

constexpr std::uint32_t known_flags = 2 * RELUME_FRAME_GAP - 1;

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
    {"normals", &relume_frame::normals, formats(Format::rgba16f, Format::rgba32f)},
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
  image = pass::packed_image(static_cast<Format>(given.format),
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

// Row by row, since two images may lie side by side in one buffer.
bool overlap(const frame::Image& first, const frame::Image& second) {
  const auto row = [](const frame::Image& image, int y) {
    const auto start = reinterpret_cast<std::uintptr_t>(image.pixels) + std::size_t{image.row_bytes} * y;
    return std::pair(start, start + static_cast<std::size_t>(image.size.width) * image.pixel_bytes);
  };
  if (!first || !second || row(first, first.size.height - 1).second <= row(second, 0).first ||
      row(second, second.size.height - 1).second <= row(first, 0).first) {
    return false;
  }
  for (int y = 0, other_y = 0; y < first.size.height && other_y < second.size.height;) {
    const auto one = row(first, y), other = row(second, other_y);
    if (one.second > other.first && other.second > one.first) return true;
    ++(one.second <= other.first ? y : other_y);
  }
  return false;
}

// Only an output that is the colour, pixel for pixel, is written after all that reads it.
void check_outputs_apart(const Frame& frame) {
  for (const Role output : {result, residual}) {
    const frame::Image& written = frame.images[output];
    for (std::size_t role = 0; role < output; ++role) {
      const frame::Image& other = frame.images[role];
      const bool is_in_place = role == colour && other.pixels == written.pixels &&
                               other.row_bytes == written.row_bytes &&
                               other.pixel_bytes == written.pixel_bytes;
      if (!is_in_place && overlap(written, other))
        fail(Fault::invalid_argument, "{}: it overlaps {}", rules[output].name, rules[role].name);
    }
  }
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
  require(
      frame.size().width <= frame.largest_size().width && frame.size().height <= frame.largest_size().height,
      "colour: it is larger than largest_width x largest_height");
}

}  // namespace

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
  check_range("field_of_view", given.field_of_view, 0, 179);
  if (given.largest_width != 0 || given.largest_height != 0) {
    check_size("largest_width x largest_height", given.largest_width, given.largest_height);
  }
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
  check_outputs_apart(job.frame);
  return job;
}

}  // namespace relume::jobs
