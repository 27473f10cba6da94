#include "vulkan/keyboard.hpp"

#include <unistd.h>
#include <xcb/xcb.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include "base/error.hpp"
#include "base/library.hpp"

#include "vulkan/proxy_word.hpp"

namespace relume::vulkan {
namespace {

constexpr std::chrono::milliseconds interval(20);  // shorter than any tap
constexpr int looks_before_repeat = 25;

// Never destroyed, like the thread that reads it.
struct OwnWindows {
  std::mutex mutex;
  std::set<xcb_window_t> all;
};
OwnWindows& own_windows = *new OwnWindows;

struct PanelInput {
  std::mutex mutex;
  overlay::Input since_last_frame;
};
PanelInput& panel_input = *new PanelInput;

using Action = overlay::Input::Action;
constexpr std::pair<std::uint32_t, Action> panel_keys[] = {{0xFF52, Action::up},
                                                           {0xFF54, Action::down},
                                                           {0xFF51, Action::left},
                                                           {0xFF53, Action::right},
                                                           {0xFF0D, Action::enter}};

// Null if the request has failed.
template <class Reply>
auto own(Reply* reply) {
  return std::unique_ptr<Reply, void (*)(void*)>(reply, std::free);
}

template <class Reply>
auto expect(Reply* reply) {
  if (reply == nullptr) fail(Fault::device, "the X server does not answer");
  return own(reply);
}

Library open_xcb() {
  std::string reason;
  const auto library = Library::open("libxcb.so.1", reason);
  if (!library) fail(Fault::unsupported, "{}", reason);
  return *library;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define RELUME_XCB(name) \
  decltype(&xcb_##name) name = reinterpret_cast<decltype(&xcb_##name)>(library.find("xcb_" #name))
// NOLINTEND(bugprone-macro-parentheses)

// Loaded late: a Wayland system need not have it.
struct Xcb {
  Library library = open_xcb();
  RELUME_XCB(connect);
  RELUME_XCB(disconnect);
  RELUME_XCB(connection_has_error);
  RELUME_XCB(poll_for_event);
  RELUME_XCB(get_setup);
  RELUME_XCB(get_keyboard_mapping);
  RELUME_XCB(get_keyboard_mapping_reply);
  RELUME_XCB(get_keyboard_mapping_keysyms);
  RELUME_XCB(query_keymap);
  RELUME_XCB(query_keymap_reply);
  RELUME_XCB(setup_roots_iterator);
  RELUME_XCB(get_input_focus);
  RELUME_XCB(get_input_focus_reply);
  RELUME_XCB(query_pointer);
  RELUME_XCB(query_pointer_reply);
  RELUME_XCB(get_geometry);
  RELUME_XCB(get_geometry_reply);
  RELUME_XCB(query_tree);
  RELUME_XCB(query_tree_reply);
  RELUME_XCB(intern_atom);
  RELUME_XCB(intern_atom_reply);
  RELUME_XCB(get_property);
  RELUME_XCB(get_property_reply);
  RELUME_XCB(get_property_value);
};

#undef RELUME_XCB

// The lowest key code that gives each keysym, shifted or not.
std::map<std::uint32_t, int> key_codes(const Xcb& xcb, xcb_connection_t* connection) {
  const xcb_setup_t& setup = *xcb.get_setup(connection);
  const int count = setup.max_keycode - setup.min_keycode + 1;
  const auto mapping = expect(xcb.get_keyboard_mapping_reply(
      connection, xcb.get_keyboard_mapping(connection, setup.min_keycode, count), nullptr));
  const xcb_keysym_t* keysyms = xcb.get_keyboard_mapping_keysyms(mapping.get());
  std::map<std::uint32_t, int> codes;
  for (int at = 0; at < count * mapping->keysyms_per_keycode; ++at) {
    if (keysyms[at] != 0) codes.emplace(keysyms[at], setup.min_keycode + at / mapping->keysyms_per_keycode);
  }
  return codes;
}

// The child of the root that holds the window; none if the window is gone.
xcb_window_t outermost(const Xcb& xcb, xcb_connection_t* connection, xcb_window_t window) {
  while (const auto tree =
             own(xcb.query_tree_reply(connection, xcb.query_tree(connection, window), nullptr))) {
    if (tree->parent == tree->root) return window;
    window = tree->parent;
  }
  return XCB_NONE;
}

// Wine may draw in a window that lies outside the one with the focus, but it marks that one with its process.
bool is_of_this_process(const Xcb& xcb, xcb_connection_t* connection, xcb_window_t window) {
  const std::string_view name = "_NET_WM_PID";
  const auto atom = expect(
      xcb.intern_atom_reply(connection, xcb.intern_atom(connection, 0, name.size(), name.data()), nullptr));
  const auto process = own(xcb.get_property_reply(
      connection, xcb.get_property(connection, 0, window, atom->atom, XCB_ATOM_CARDINAL, 0, 1), nullptr));
  return process && process->format == 32 && process->value_len == 1 &&
         *static_cast<const pid_t*>(xcb.get_property_value(process.get())) == getpid();
}

// The program's window that has the focus, if one has.
xcb_window_t focused_window(const Xcb& xcb, xcb_connection_t* connection) {
  xcb_window_t focus =
      expect(xcb.get_input_focus_reply(connection, xcb.get_input_focus(connection), nullptr))->focus;
  const xcb_window_t root = xcb.setup_roots_iterator(xcb.get_setup(connection)).data->root;
  // Without a window manager, keys go to the window under the pointer.
  if (focus == XCB_INPUT_FOCUS_POINTER_ROOT || focus == root) {
    focus = expect(xcb.query_pointer_reply(connection, xcb.query_pointer(connection, root), nullptr))->child;
  }
  const xcb_window_t focused = outermost(xcb, connection, focus);
  if (focused == XCB_NONE) return XCB_NONE;
  std::unique_lock lock(own_windows.mutex);
  const std::set<xcb_window_t> windows = own_windows.all;
  lock.unlock();
  const auto drawn_in = std::ranges::find(
      windows, focused, [&](xcb_window_t window) { return outermost(xcb, connection, window); });
  if (drawn_in != windows.end()) return *drawn_in;
  return is_of_this_process(xcb, connection, focus) ? focus : xcb_window_t{XCB_NONE};
}

void follow_mouse(const Xcb& xcb, xcb_connection_t* connection, xcb_window_t window) {
  const auto pointer =
      own(xcb.query_pointer_reply(connection, xcb.query_pointer(connection, window), nullptr));
  const auto shape = own(xcb.get_geometry_reply(connection, xcb.get_geometry(connection, window), nullptr));
  const std::scoped_lock lock(panel_input.mutex);
  overlay::Input& input = panel_input.since_last_frame;
  const bool is_known = pointer && shape;
  input.mouse_x = is_known ? static_cast<float>(pointer->win_x) / shape->width : -1;
  input.mouse_y = is_known ? static_cast<float>(pointer->win_y) / shape->height : -1;
  input.mouse_down = is_known && (pointer->mask & XCB_BUTTON_MASK_1) != 0;
}

[[noreturn]] void watch(hosts::GameSession& session) {
  const Xcb xcb;
  const std::unique_ptr<xcb_connection_t, decltype(xcb.disconnect)> owner(xcb.connect(nullptr, nullptr),
                                                                          xcb.disconnect);
  xcb_connection_t* connection = owner.get();
  if (xcb.connection_has_error(connection) != 0) fail(Fault::unsupported, "there is no X server");

  auto codes = key_codes(xcb, connection);
  for (std::map<std::uint32_t, int> held_for;; std::this_thread::sleep_for(interval)) {
    // We asked for no events, so any that comes is an error about a window that is gone, or a new layout.
    while (own(xcb.poll_for_event(connection))) codes = key_codes(xcb, connection);
    const auto state = expect(xcb.query_keymap_reply(connection, xcb.query_keymap(connection), nullptr));
    // For how many looks the key has been down.
    const auto looks = [&](std::uint32_t keysym) {
      const auto code = codes.find(keysym);
      const bool is_down =
          code != codes.end() && (state->keys[code->second / 8] >> code->second % 8 & 1) != 0;
      return held_for[keysym] = is_down ? held_for[keysym] + 1 : 0;
    };
    const auto settings = session.settings();
    const std::set hot_keys{settings->toggle_key.keysym, settings->split_key.keysym,
                            settings->overlay_key.keysym};
    for (const std::uint32_t keysym : hot_keys) {
      if (looks(keysym) == 1 && !proxy_has_the_frames() && focused_window(xcb, connection) != XCB_NONE)
        session.press({.keysym = keysym});
    }
    if (!session.overlay_open()) continue;
    const xcb_window_t window = focused_window(xcb, connection);
    follow_mouse(xcb, connection, window);
    for (const auto& [keysym, action] : panel_keys) {
      const int count = hot_keys.contains(keysym) ? 0 : looks(keysym);
      const bool repeats = count > looks_before_repeat && count % 4 == 0;
      const std::scoped_lock lock(panel_input.mutex);
      if (window != XCB_NONE && (count == 1 || repeats))
        panel_input.since_last_frame.presses.push_back({{.keysym = keysym}, action, repeats});
    }
  }
}

}  // namespace

void note_window(std::uint32_t window) {
  const std::scoped_lock lock(own_windows.mutex);
  own_windows.all.insert(window);
}

overlay::Input take_input() {
  const std::scoped_lock lock(panel_input.mutex);
  overlay::Input taken = panel_input.since_last_frame;
  panel_input.since_last_frame.presses.clear();
  return taken;
}

void watch_keys(hosts::GameSession& session) {
  std::thread([&session] {
    try {
      watch(session);
    } catch (const std::exception& error) {
      session.log().once("keys are off: {}", error.what());
    }
  }).detach();
}

}  // namespace relume::vulkan
