#include "files/video/pixel_formats.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "files/ffmpeg.hpp"

namespace relume::files {
namespace {

using Model = PixelLayout::Model;

std::map<std::string, PixelLayout> ask_for_layouts() {
  const Finished ffprobe = run_to_end({"ffprobe", "-v", "error", "-show_pixel_formats", "-of", "json"});
  auto answer = nlohmann::json::parse(ffprobe.output, nullptr, false);
  if (!answer.is_object()) fail(Fault::unsupported, "ffprobe: {}", complaint_in(ffprobe.messages));
  std::map<std::string, PixelLayout> layouts;
  for (auto& format : answer["pixel_formats"]) {
    auto& flags = format["flags"];
    if (flags["hwaccel"] == 1) continue;
    PixelLayout& layout = layouts[format["name"]];
    layout = {Model::yuv, format.value("log2_chroma_w", 0), format.value("log2_chroma_h", 0), 0,
              flags["alpha"] == 1};
    if (format["nb_components"] < 3) layout.model = Model::grey;
    if (flags["rgb"] == 1 || flags["palette"] == 1) layout.model = Model::rgb;
    for (const auto& component : format["components"]) {
      layout.bits = std::max(layout.bits, component.value("bit_depth", 0));
    }
  }
  return layouts;
}

struct Subsampling {
  int shift_x, shift_y;
  std::string_view name;
  std::string_view code;  // for 8 bits without alpha
  char number;            // in NUT's codes for the others; -1 if it has none
};

// From the fewest samples to the most.
constexpr Subsampling subsamplings[] = {{2, 2, "410", "YUV9", -1}, {2, 0, "411", "Y41B", -1},
                                        {1, 1, "420", "I420", 11}, {0, 1, "440", "440P", -1},
                                        {1, 0, "422", "Y42B", 10}, {0, 0, "444", "444P", 0}};

bool is_plain(const PixelLayout& layout) { return layout.bits == 8 && !layout.alpha; }

const Subsampling& subsampling_of(const PixelLayout& layout) {
  return *std::ranges::find_if(subsamplings, [&](const Subsampling& each) {
    return each.shift_x <= layout.shift_x && each.shift_y <= layout.shift_y &&
           (each.number >= 0 || is_plain(layout));
  });
}

}  // namespace

std::optional<PixelLayout> layout_of(const std::string& pixel_format) {
  static const auto layouts = ask_for_layouts();
  const auto found = layouts.find(pixel_format);
  return found != layouts.end() ? std::optional(found->second) : std::nullopt;
}

PixelLayout planar(PixelLayout layout) {
  if (layout.model == Model::grey && layout.alpha) layout.model = Model::rgb;
  layout.bits = std::clamp(layout.bits, 8, 16);
  const Subsampling& subsampling = subsampling_of(layout);
  layout.shift_x = subsampling.shift_x;
  layout.shift_y = subsampling.shift_y;
  while (layout.bits < 16 && !layout_of(name_of(layout))) ++layout.bits;
  return layout;
}

std::string name_of(const PixelLayout& layout) {
  const char* alpha = layout.alpha ? "a" : "";
  std::string name = "gray";
  if (layout.model == Model::rgb) name = fmt::format("gbr{}p", alpha);
  if (layout.model == Model::yuv) name = fmt::format("yuv{}{}p", alpha, subsampling_of(layout).name);
  return layout.bits > 8 ? fmt::format("{}{}le", name, layout.bits) : name;
}

std::string four_letter_code_of(const PixelLayout& layout) {
  const auto bits = static_cast<char>(layout.bits);
  if (layout.model == Model::grey) return is_plain(layout) ? "Y800" : std::string{'Y', '1', 0, bits};
  if (layout.model == Model::yuv && is_plain(layout)) return std::string(subsampling_of(layout).code);
  return {layout.model == Model::rgb ? 'G' : 'Y', layout.alpha ? '4' : '3', subsampling_of(layout).number,
          bits};
}

}  // namespace relume::files
