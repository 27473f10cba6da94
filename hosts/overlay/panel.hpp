// What the overlay shows, and what the keys and the mouse do there.
#pragma once

#include "common/game_session.hpp"
#include "overlay/input.hpp"

namespace relume::overlay {

class Panel {
 public:
  // Offers the weights that lie beside the game's settings.
  explicit Panel(const hosts::Host& host);

  // Between ImGui's NewFrame and Render.
  void show(const Input& input, const hosts::Status& status, hosts::Settings& settings);

 private:
  struct Row {
    const hosts::Setting* setting;
    const char* summary;
    std::vector<std::string> choices = setting->words;  // none for a number

    [[nodiscard]] float step_size() const;
    [[nodiscard]] float lowest() const;
    [[nodiscard]] std::string value_in(const hosts::Settings& settings) const;
    void set_number(hosts::Settings& settings, float number) const;
    void adjust(hosts::Settings& settings, int direction) const;
    void show(hosts::Settings& settings) const;
  };

  bool offers_light_;  // where it is off by default
  std::vector<Row> rows_;
  std::size_t selected_ = 0;
};

}  // namespace relume::overlay
