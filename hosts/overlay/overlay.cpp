#include "overlay/overlay.hpp"

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace relume::overlay {
namespace {

float decode_srgb(float code) {
  return code <= 0.04045F ? code / 12.92F : std::pow((code + 0.055F) / 1.055F, 2.4F);
}

// White is HDR's paper white, 203 of PQ's 10,000 cd/m².
float encode_pq(float light) {
  const float power = std::pow(light * 203 / 10'000, 2610.0F / 16384);
  return std::pow((107.0F / 128 + 2413.0F / 128 * power) / (1 + 2392.0F / 128 * power), 2523.0F / 32);
}

ImU32 encode(ImU32 srgb, relume_encoding encoding) {
  const ImVec4 code = ImGui::ColorConvertU32ToFloat4(srgb);
  const float red = decode_srgb(code.x), green = decode_srgb(code.y), blue = decode_srgb(code.z);
  if (encoding != RELUME_ENCODING_PQ) return ImGui::ColorConvertFloat4ToU32({red, green, blue, code.w});
  // HDR10 has the primaries of BT.2020.
  return ImGui::ColorConvertFloat4ToU32({encode_pq(0.6274F * red + 0.3293F * green + 0.0433F * blue),
                                         encode_pq(0.0691F * red + 0.9195F * green + 0.0114F * blue),
                                         encode_pq(0.0164F * red + 0.0880F * green + 0.8956F * blue),
                                         code.w});
}

void encode_colours(const ImDrawData& shapes, relume_encoding encoding) {
  ImU32 given = 0;
  ImU32 encoded = 0;  // neighbours mostly share a colour
  for (int list = 0; list < shapes.CmdListsCount; ++list) {
    for (ImDrawVert& vertex : shapes.CmdLists[list]->VtxBuffer) {
      if (std::exchange(given, vertex.col) != vertex.col) encoded = encode(given, encoding);
      vertex.col = encoded;
    }
  }
}

void draw_split_line(float position) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float x = std::round(position * screen.x);
  ImGui::GetBackgroundDrawList()->AddRectFilled({x - 2, 0}, {x + 2, screen.y}, IM_COL32(0, 0, 0, 160));
  ImGui::GetBackgroundDrawList()->AddRectFilled({x - 1, 0}, {x + 1, screen.y}, IM_COL32_WHITE);
}

void draw_notice(const std::string& text) {
  const float unit = ImGui::GetFontSize(),
              width = std::min(ImGui::GetIO().DisplaySize.x - 3 * unit, 50 * unit);
  const ImVec2 size = ImGui::CalcTextSize(text.c_str(), nullptr, false, width);
  const float edge = std::round(1.5F * unit);
  ImDrawList& shapes = *ImGui::GetForegroundDrawList();
  shapes.AddRectFilled({unit, unit}, {2 * edge - unit + size.x, 2 * edge - unit + size.y},
                       IM_COL32(15, 15, 15, 240));
  shapes.AddText(nullptr, 0, {edge, edge}, IM_COL32_WHITE, text.c_str(), nullptr, width);
}

}  // namespace

Overlay::Overlay(Size screen, const hosts::Host& host) : panel_(host) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  const int scale = std::max(1, screen.height / 700);
  ImFontConfig font;
  font.SizePixels = 13 * scale;
  ImGui::GetIO().Fonts->AddFontDefault(&font);
  ImGui::GetStyle().ScaleAllSizes(scale);
  ImGui::GetStyle().AntiAliasedLinesUseTex = false;  // that needs a sampler
  ImGui::GetIO().Fonts->Build();
}

Overlay::~Overlay() { ImGui::DestroyContext(); }

ImDrawData* Overlay::lay_out(Size screen, relume_encoding encoding, const Input& input,
                             hosts::GameSession& session, const Marks& marks) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<float> elapsed = now - std::exchange(shown_at_, now);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(screen.width), static_cast<float>(screen.height)};
  io.DeltaTime = std::clamp(elapsed.count(), 1e-4F, 1.0F);
  io.MousePos = {input.mouse_x * io.DisplaySize.x, input.mouse_y * io.DisplaySize.y};
  io.MouseDown[0] = input.mouse_down;
  const bool is_open = session.overlay_open();
  io.MouseDrawCursor = is_open;  // games hide the system's

  const std::shared_ptr<const hosts::Settings> before = session.settings();
  hosts::Settings after = *before;
  ImGui::NewFrame();
  if (marks.depth)
    ImGui::GetBackgroundDrawList()->AddImage(ImTextureID(1), {},
                                             io.DisplaySize);  // NOLINT(performance-no-int-to-ptr)
  if (marks.split_line) draw_split_line(before->split_position);
  if (!marks.notice.empty() && !is_open) draw_notice(marks.notice);
  if (is_open) panel_.show(input, session.status(), after);
  ImGui::Render();
  session.change(*before, after);

  ImDrawData* shapes = ImGui::GetDrawData();
  if (encoding != RELUME_ENCODING_DISPLAY) encode_colours(*shapes, encoding);
  return shapes;
}

}  // namespace relume::overlay
