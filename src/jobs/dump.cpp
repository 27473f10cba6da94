#include "jobs/dump.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "jobs/status.hpp"
#include "model/formats/json.hpp"
#include "pass/settings.hpp"

namespace relume::jobs {
namespace {

using Json = nlohmann::json;
using frame::Rgb;
using pass::span_bytes;

constexpr const char* format_name = "relume-dump";
constexpr int format_version = 1;

struct Part {
  Role role;
  const char* name;
  int channels;  // in the file
  relume_image relume_frame::* image;
  relume_format format;  // once loaded
};

constexpr std::array<Part, 5> parts{{
    {colour, "in", 3, &relume_frame::colour, RELUME_FORMAT_RGBA32F},
    {motion, "mv", 2, &relume_frame::motion, RELUME_FORMAT_RG32F},
    {depth, "depth", 1, &relume_frame::depth, RELUME_FORMAT_R32F},
    {mask, "mask", 3, &relume_frame::mask, RELUME_FORMAT_RGBA32F},
    {normals, "normals", 3, &relume_frame::normals, RELUME_FORMAT_RGBA32F},
}};

// Calls visit(key, field) for every number in the meta file that goes back into a frame or its settings.
template <class Visit>
void for_each_field(relume_frame& given, relume_settings& settings, Visit visit) {
  visit("flags", given.flags);
  visit("frame_number", given.number);
  visit("encoding", given.encoding);
  visit("depth_kind", given.depth_kind);
  visit("exposure", given.exposure);
  visit("motion_scale_x", given.motion_scale[0]);
  visit("motion_scale_y", given.motion_scale[1]);
  visit("jitter_x", given.jitter[0]);
  visit("jitter_y", given.jitter[1]);
  visit("camera_near", given.camera_near);
  visit("camera_far", given.camera_far);
  visit("field_of_view", given.field_of_view);
  visit("largest_width", given.largest_width);
  visit("largest_height", given.largest_height);
  for (const pass::Setting& setting : pass::all_settings()) {
    std::visit([&](auto member) { visit(setting.field, settings.*member); }, setting.member);
  }
}

std::filesystem::path raw_file(const std::filesystem::path& folder, const char* name, std::uint64_t job) {
  return folder / fmt::format("dlssnr_{}{}.raw", name, job);
}

template <class Read>
void write_raw(const std::filesystem::path& path, Size size, int channels, Read read) {
  AtomicFile file(path);
  std::vector<float> row(static_cast<std::size_t>(size.width) * channels);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Rgb values = read(x, y);
      std::memcpy(&row[x * channels], &values, channels * sizeof(float));
    }
    file.write(std::as_bytes(std::span(row)));
  }
  file.commit();
}

std::vector<float> read_raw(const std::filesystem::path& path, Size size, const Part& part) {
  const MappedFile file(path);
  const std::size_t pixel_bytes = part.channels * sizeof(float);
  if (file.bytes().size() != size.area() * pixel_bytes) {
    fail(Fault::format, "{}: it has {} bytes, but {}x{} pixels take {}", printable_path(path),
         file.bytes().size(), size.width, size.height, size.area() * pixel_bytes);
  }
  const std::size_t channels = frame::bytes_of(static_cast<frame::Format>(part.format)) / sizeof(float);
  std::vector<float> values(size.area() * channels, 1);
  for (std::size_t pixel = 0; pixel < size.area(); ++pixel) {
    std::memcpy(&values[pixel * channels], &file.bytes()[pixel * pixel_bytes], pixel_bytes);
  }
  return values;
}

template <class Number>
Number read_number(const Json& meta, const std::string& key) {
  const auto found = meta.find(key);
  if (found == meta.end()) fail(Fault::format, "\"{}\" is missing", key);
  if constexpr (std::is_floating_point_v<Number>) {
    if (found->is_null()) return NAN;  // JSON's word for what is not finite
    if (found->is_number()) return found->template get<Number>();
  } else if (found->is_number_integer() && std::in_range<Number>(found->template get<std::int64_t>())) {
    return found->template get<Number>();
  }
  fail(Fault::format, "\"{}\" is not a number of the right kind", key);
}

Json read_meta(Bytes content) {
  Json meta = formats::parse_json(content, "it");
  if (!meta.is_object() || meta["format"] != format_name)
    fail(Fault::format, "it is not a relume dump's meta file");
  if (const int version = read_number<int>(meta, "version"); version != format_version) {
    fail(Fault::format, "it is a dump of version {}, and this relume reads version {}", version,
         format_version);
  }
  return meta;
}

}  // namespace

DumpFolder::DumpFolder(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {
  if (std::error_code error; !std::filesystem::is_directory(path, error)) {
    fail(Fault::file, "{}: no such folder", printable_path(path));
  }
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    const std::string name = printable_path(entry.path().stem());
    if (!name.starts_with("dlssnr_")) continue;
    std::int64_t number = 0;
    std::from_chars(name.data() + name.find_last_not_of("0123456789") + 1, name.data() + name.size(), number);
    last_ = std::max<std::uint64_t>(last_, number);
  }
}

void DumpFolder::add(std::uint64_t job, const std::function<void(std::uint64_t)>& write) {
  for (last_ = std::max(last_ + 1, job);; ++last_) {
    // Making a folder is the one portable step that only one of several writers can take.
    const std::filesystem::path claim = path_ / fmt::format(".dlssnr_claim{}", last_);
    if (!std::filesystem::create_directory(claim)) continue;
    const auto remove = [](const std::filesystem::path* made) {
      std::error_code ignored;
      std::filesystem::remove(*made, ignored);
    };
    const std::unique_ptr<const std::filesystem::path, decltype(remove)> release(&claim, remove);
    if (!std::filesystem::exists(raw_file(path_, parts.front().name, last_))) return write(last_);
  }
}

DumpWriter::DumpWriter(const Frame& frame, std::shared_ptr<DumpFolder> folder)
    : frame_(frame), folder_(std::move(folder)) {
  for (const Role role : {colour, motion, depth, mask, normals, frame.has(result) ? result : residual}) {
    if (frame.has(role))
      pixels_[role].resize(divide_up(span_bytes(frame.images[role]), sizeof(frame::Texel)));
  }
}

void DumpWriter::enqueue_download(Queue& queue, Role role) {
  if (pixels_[role].empty()) return;
  frame::Image& image = frame_.images[role];
  queue.download(pixels_[role].data(), image.pixels, span_bytes(image));
  image.pixels = reinterpret_cast<std::byte*>(pixels_[role].data());
}

void DumpWriter::enqueue_inputs(Queue& queue) {
  for (const Role role : pass::input_roles) enqueue_download(queue, role);
}

void DumpWriter::enqueue_outputs(Queue& queue) {
  for (const Role role : pass::output_roles) enqueue_download(queue, role);
}

void DumpWriter::write(const relume_report& report) const {
  folder_->add(frame_.job, [&](std::uint64_t number) { write_files(report, number); });
}

void DumpWriter::write_files(const relume_report& report, std::uint64_t number) const {
  const std::filesystem::path& folder = folder_->path();
  const frame::Source source = frame_.source();
  // The files have no alpha, so their colour is straight.
  const auto straight = [&](frame::Texel texel, int x, int y) {
    return 1 / source.read(x, y, 1).coverage * frame::decode_colour(source.image.format, texel).rgb;
  };
  Json meta{{"format", format_name}, {"version", format_version}, {"job", number}};
  for (const Part& part : parts) {
    if (!frame_.has(part.role)) continue;
    const frame::Image& image = frame_.images[part.role];
    meta[fmt::format("{}_width", part.name)] = image.size.width;
    meta[fmt::format("{}_height", part.name)] = image.size.height;
    write_raw(raw_file(folder, part.name, number), image.size, part.channels, [&](int x, int y) {
      if (part.role == depth) return Rgb{image.scalar(x, y)};
      if (part.role == motion) return Rgb{image.vector(x, y).x, image.vector(x, y).y};
      return part.role == colour ? straight(image.load(x, y), x, y) : image.colour(x, y).rgb;
    });
  }
  write_raw(raw_file(folder, "out", number), frame_.size(), 3, [&](int x, int y) {
    if (frame_.has(result)) return straight(frame_.images[result].load(x, y), x, y);
    const Rgb change = frame_.images[residual].colour(x, y).rgb;
    return straight(source.apply(source.read(x, y, report.exposure), change, report.exposure), x, y);
  });

  Frame replay = frame_;
  replay.given.flags &= ~(RELUME_FRAME_PREMULTIPLIED | RELUME_FRAME_GAP);
  if ((report.flags & RELUME_REPORT_RESET) != 0) replay.given.flags |= RELUME_FRAME_RESET;
  replay.given.number = report.frame_number;
  replay.given.exposure = report.exposure;
  for_each_field(replay.given, replay.settings, [&](const char* key, auto value) { meta[key] = value; });
  // Last, so that a meta file always has its images.
  const std::string text = meta.dump(2) + "\n";
  write_file(folder / fmt::format("dlssnr_meta{}.json", number), std::as_bytes(std::span(text)));
  log(RELUME_LOG_INFO, fmt::format("dump {}: exposure {:.5f} {}x{}", number, report.exposure,
                                   frame_.size().width, frame_.size().height));
}

Dump::Dump(const std::filesystem::path& meta_file) {
  const MappedFile file(meta_file);
  std::uint64_t job = 0;
  ByRole<Size> sizes;
  try {
    const Json meta = read_meta(file.bytes());
    job = read_number<std::uint64_t>(meta, "job");
    for_each_field(frame, settings, [&]<class Number>(const char* key, Number& field) {
      if (meta.contains(key)) field = read_number<Number>(meta, key);  // older dumps lack newer fields
    });
    settings = pass::checked(settings);
    check_conventions(frame);
    for (const Part& part : parts) {
      const std::string name = part.name;
      if (part.role != colour && !meta.contains(name + "_width")) continue;
      sizes[part.role] = {read_number<std::int32_t>(meta, name + "_width"),
                          read_number<std::int32_t>(meta, name + "_height")};
      check_size(part.name, std::max(sizes[part.role].width, 0), std::max(sizes[part.role].height, 0));
    }
  } catch (const Failure& failure) {
    fail(Fault::format, "{}: {}", printable_path(meta_file), failure.what());
  }

  for (const Part& part : parts) {
    const Size size = sizes[part.role];
    if (size.area() == 0) continue;
    pixels_[part.role] = read_raw(raw_file(meta_file.parent_path(), part.name, job), size, part);
    frame.*part.image = relume_host_image(part.format, size.width, size.height, pixels_[part.role].data());
  }
}

}  // namespace relume::jobs
