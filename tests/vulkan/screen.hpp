#pragma once

#include <xcb/xcb.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

namespace relume::test {

// A connection to an X server.
class Screen {
 public:
  explicit Screen(const char* display) : connection_(xcb_connect(display, nullptr), xcb_disconnect) {
    if (xcb_connection_has_error(connection()) != 0) throw std::runtime_error("no X server");
    root_ = xcb_setup_roots_iterator(xcb_get_setup(connection())).data->root;
  }

  [[nodiscard]] xcb_connection_t* connection() const { return connection_.get(); }
  [[nodiscard]] xcb_window_t root() const { return root_; }

  // It has no background, so it keeps whatever was last shown above it.
  [[nodiscard]] xcb_window_t open_window(int left, int width, int height) const {
    const xcb_window_t window = xcb_generate_id(connection());
    xcb_create_window(connection(), XCB_COPY_FROM_PARENT, window, root_, left, 0, width, height, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, 0, nullptr);
    xcb_map_window(connection(), window);
    settle();
    return window;
  }

  void resize(xcb_window_t window, std::uint32_t width, std::uint32_t height) const {
    const std::uint32_t size[] = {width, height};
    xcb_configure_window(connection(), window, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT, size);
    settle();
  }

  // Blue, green, red and a spare byte.
  [[nodiscard]] std::string pixels(xcb_window_t window, int width, int height, int inset = 0) const {
    const auto request =
        xcb_get_image(connection(), XCB_IMAGE_FORMAT_Z_PIXMAP, window, inset, inset, width, height, ~0U);
    xcb_get_image_reply_t* image = xcb_get_image_reply(connection(), request, nullptr);
    if (image == nullptr) throw std::runtime_error("cannot read the window");
    std::string bytes(reinterpret_cast<char*>(xcb_get_image_data(image)), xcb_get_image_data_length(image));
    std::free(image);
    return bytes;
  }

 private:
  void settle() const {
    std::free(xcb_get_input_focus_reply(connection(), xcb_get_input_focus(connection()), nullptr));
  }

  std::unique_ptr<xcb_connection_t, void (*)(xcb_connection_t*)> connection_;
  xcb_window_t root_;
};

}  // namespace relume::test
