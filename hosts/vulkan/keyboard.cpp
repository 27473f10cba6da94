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

namespace relume::vulkan {
namespace {

constexpr std::chrono::milliseconds interval(20);  // shorter than any tap

// Never destroyed, like the thread that reads it.
struct OwnWindows {
  std::mutex mutex;
  std::set<xcb_window_t> all;
};
OwnWindows& own_windows = *new OwnWindows;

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

bool has_focus(const Xcb& xcb, xcb_connection_t* connection) {
  xcb_window_t focus =
      expect(xcb.get_input_focus_reply(connection, xcb.get_input_focus(connection), nullptr))->focus;
  const xcb_window_t root = xcb.setup_roots_iterator(xcb.get_setup(connection)).data->root;
  // Without a window manager, keys go to the window under the pointer.
  if (focus == XCB_INPUT_FOCUS_POINTER_ROOT || focus == root) {
    focus = expect(xcb.query_pointer_reply(connection, xcb.query_pointer(connection, root), nullptr))->child;
  }
  const xcb_window_t focused = outermost(xcb, connection, focus);
  if (focused == XCB_NONE) return false;
  std::unique_lock lock(own_windows.mutex);
  const std::set<xcb_window_t> windows = own_windows.all;
  lock.unlock();
  return is_of_this_process(xcb, connection, focus) || std::ranges::any_of(windows, [&](xcb_window_t window) {
           return outermost(xcb, connection, window) == focused;
         });
}

[[noreturn]] void watch(hosts::GameSession& session) {
  const Xcb xcb;
  const std::unique_ptr<xcb_connection_t, decltype(xcb.disconnect)> owner(xcb.connect(nullptr, nullptr),
                                                                          xcb.disconnect);
  xcb_connection_t* connection = owner.get();
  if (xcb.connection_has_error(connection) != 0) fail(Fault::unsupported, "there is no X server");

  auto codes = key_codes(xcb, connection);
  for (std::set<std::uint32_t> held;; std::this_thread::sleep_for(interval)) {
    // We asked for no events, so any that comes is an error about a window that is gone, or a new layout.
    while (own(xcb.poll_for_event(connection))) codes = key_codes(xcb, connection);
    const auto state = expect(xcb.query_keymap_reply(connection, xcb.query_keymap(connection), nullptr));
    const auto settings = session.settings();
    for (const std::uint32_t keysym : {settings->toggle_key.keysym, settings->split_key.keysym}) {
      const auto code = codes.find(keysym);
      if (code == codes.end() || (state->keys[code->second / 8] >> code->second % 8 & 1) == 0) {
        held.erase(keysym);
      } else if (held.insert(keysym).second && has_focus(xcb, connection)) {
        session.press({.keysym = keysym});
      }
    }
  }
}

}  // namespace

void note_window(std::uint32_t window) {
  const std::scoped_lock lock(own_windows.mutex);
  own_windows.all.insert(window);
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
