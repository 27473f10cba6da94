#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "common/text.hpp"
#include "doctor/doctor.hpp"

namespace relume::doctor {
namespace {

struct Sign {
  std::string_view text;  // in a line of the log
  const char* next_step;
};

// The last line with one of these says how a run ended.
constexpr Sign signs[] = {{"network job ", ""},
                          {"the pass is off", "press the toggle key in the game, or set Enabled=on"},
                          {"the pass takes over ", "take one of those offers"},
                          {"no usable device", "install or update the GPU's driver, or set Device"},
                          {"is suspended", "raise WaitLimitMs, or set Mode=async"},
                          {"unsupported colour", "turn HDR off in the game"},
                          {"unsupported swapchain", "turn stereo and protected output off in the game"},
                          {"In OptiScaler.ini", "change those settings"},
                          {"Windows proxy has this game", ""},
                          {"no FSR call", "turn FSR 2 or later on in the game, or set BackBuffer=on"},
                          {"Run without FSR", "set BackBuffer=on"},
                          {"no flag gets through", "set Mode=async"},
                          {"DLSS-NR-on-AMD is loaded", "remove one of the two"},
                          {"DEVICE REMOVED", "update the driver; if it recurs, report it with this log"}};

constexpr std::string_view start_mark = " loaded into ";

}  // namespace

Finding check_log(const std::filesystem::path& file) {
  const Finding nothing{"no frame was enhanced", "let it run for longer, then report it with this log"};
  std::string program = "a program", route, before;
  Finding outcome = nothing;
  std::ifstream log(file);
  for (std::string line; std::getline(log, line); before = line) {
    if (line.ends_with('\r')) line.pop_back();
    const auto* sign = std::ranges::find_if(
        signs, [&](const Sign& each) { return line.find(each.text) != std::string::npos; });
    if (const std::size_t at = line.find(start_mark);
        line.starts_with("dlssnr_amd ") && at != std::string::npos) {
      program = line.substr(at + start_mark.size(), line.find(" as ", at) - at - start_mark.size());
      outcome = nothing;
      route.clear();
    } else if (line.starts_with("route: ")) {
      route = "; " + line;
      if (line.ends_with("waiting for FSR") && outcome.text == nothing.text)
        outcome.next_step = "turn FSR 2 or later on in the game, or set BackBuffer=on";
    } else if (line.starts_with("setup failed") && outcome.text != before) {
      outcome = {before, "correct the setting that names it"};
    } else if (sign != std::end(signs)) {
      outcome = {line, sign->next_step};
    }
  }
  return {fmt::format("{} ({}): {}{}", program, hosts::to_text(file), outcome.text, route),
          outcome.next_step};
}

}  // namespace relume::doctor
