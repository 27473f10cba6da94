// The panel as Dear ImGui's shapes, for any graphics API to draw. It knows no window system.
#pragma once

#include <chrono>

#include "base/size.hpp"
#include "overlay/panel.hpp"

struct ImDrawData;

namespace relume::overlay {

// What is drawn besides the panel.
struct Marks {
  std::string notice;
  bool split_line = false;
  bool depth = false;  // over the whole screen, as the only texture besides the font
};

// One at a time: it owns ImGui's context.
class Overlay {
 public:
  // The screen's size sets that of the letters.
  Overlay(Size screen, const hosts::Host& host);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  // While the panel is open, it changes the session's settings as the player asks. The colours come in the
  // screen's encoding.
  ImDrawData* lay_out(Size screen, relume_encoding encoding, const Input& input, hosts::GameSession& session,
                      const Marks& marks = {});

 private:
  Panel panel_;
  std::chrono::steady_clock::time_point shown_at_ = std::chrono::steady_clock::now();
};

}  // namespace relume::overlay
