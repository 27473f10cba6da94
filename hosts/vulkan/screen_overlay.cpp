#include "vulkan/screen_overlay.hpp"

#include "overlay/notices.hpp"
#include "overlay/overlay.hpp"
#include "vulkan/keyboard.hpp"
#include "vulkan/session.hpp"

namespace relume::vulkan {
namespace {

constexpr Size least_for_notices{320, 200};

// Never destroyed, like the session.
struct Shared {
  std::mutex mutex;
  overlay::Notices notices;
  std::optional<overlay::Overlay> overlay;
};

// An _SRGB format encodes what is drawn to it.
relume_encoding encoding_for(const Picture& picture, const hosts::Settings& settings) {
  const VkFormat format = picture.vulkan_format;
  if (format == VK_FORMAT_R8G8B8A8_SRGB || format == VK_FORMAT_B8G8R8A8_SRGB ||
      format == VK_FORMAT_A8B8G8R8_SRGB_PACK32)
    return RELUME_ENCODING_LINEAR;
  return hosts::encoding_in_force(settings, picture.encoding);
}

}  // namespace

void show_overlay(const Picture& picture, bool shows_depth,
                  const std::function<void(const ImDrawData&)>& paint) {
  static Shared& shared = *new Shared;
  const std::scoped_lock lock(shared.mutex);
  const Size screen = picture.size();
  const auto settings = session().settings();
  overlay::Marks marks;
  // Offline is for recordings.
  if (settings->notices && settings->mode != RELUME_MODE_OFFLINE && screen.width >= least_for_notices.width &&
      screen.height >= least_for_notices.height) {
    marks = {shared.notices.at(std::chrono::steady_clock::now(), *settings, session().status()),
             settings->enabled && settings->split_view};
  }
  marks.depth = shows_depth;
  if (marks.notice.empty() && !marks.split_line && !marks.depth && !session().overlay_open()) return;
  if (!shared.overlay) shared.overlay.emplace(screen, session().host());
  paint(*shared.overlay->lay_out(screen, encoding_for(picture, *settings), take_input(), session(), marks));
}

}  // namespace relume::vulkan
