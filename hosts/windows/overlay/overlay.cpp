#include "windows/overlay/overlay.hpp"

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

}  // namespace

Overlay::Overlay(Size screen, const std::filesystem::path& folder) : panel_(folder) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  const int scale = std::max(1, screen.height / 700);
  ImFontConfig font;
  font.SizePixels = 13 * scale;
  ImGui::GetIO().Fonts->AddFontDefault(&font);
  ImGui::GetStyle().ScaleAllSizes(scale);
}

Overlay::~Overlay() { ImGui::DestroyContext(); }

ImDrawData* Overlay::lay_out(Size screen, relume_encoding encoding, const Input& input,
                             hosts::GameSession& session) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<float> elapsed = now - std::exchange(shown_at_, now);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(screen.width), static_cast<float>(screen.height)};
  io.DeltaTime = std::clamp(elapsed.count(), 1e-4F, 1.0F);
  io.MousePos = {input.mouse_x * io.DisplaySize.x, input.mouse_y * io.DisplaySize.y};
  io.MouseDown[0] = input.mouse_down;
  io.MouseDrawCursor = true;  // games hide the system's

  const std::shared_ptr<const hosts::Settings> before = session.settings();
  hosts::Settings after = *before;
  ImGui::NewFrame();
  panel_.show(input, session.status(), after);
  ImGui::Render();
  session.change(*before, after);

  ImDrawData* shapes = ImGui::GetDrawData();
  if (encoding != RELUME_ENCODING_DISPLAY) encode_colours(*shapes, encoding);
  return shapes;
}

}  // namespace relume::overlay
