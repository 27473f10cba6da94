// What the overlay shows, and what the keys and the mouse do there.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/settings.hpp"
#include "windows/overlay/window_input.hpp"

namespace relume::d3d12 {

struct Status {
  std::string idle_reason;  // empty while the pass runs
  std::string running;      // where, and how fast
};

class Panel {
 public:
  // Offers the weights that lie in `folder`.
  explicit Panel(const std::filesystem::path& folder);

  // Between ImGui's NewFrame and Render.
  void show(const Input& input, const Status& status, hosts::Settings& settings);

 private:
  struct Row {
    const char* label;
    const char* setting;
    std::vector<std::string> choices;  // or else a number:
    float lowest = 0;
    float highest = 0;
    float step = 0;

    [[nodiscard]] std::string value_in(const hosts::Settings& settings) const;
    void adjust(hosts::Settings& settings, int direction) const;
    void show(hosts::Settings& settings) const;
  };

  std::vector<Row> rows_;
  std::size_t selected_ = 0;
};

}  // namespace relume::d3d12
