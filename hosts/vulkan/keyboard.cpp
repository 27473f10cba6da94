#include "vulkan/keyboard.hpp"

#include <xcb/xcb.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "base/error.hpp"
#include "base/library.hpp"

namespace relume::vulkan {
namespace {

constexpr std::chrono::milliseconds interval(20);  // shorter than any tap

template <class Reply>
auto own(Reply* reply) {
  if (reply == nullptr) fail(Fault::device, "the X server does not answer");
  return std::unique_ptr<Reply, void (*)(void*)>(reply, std::free);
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
};

#undef RELUME_XCB

// The lowest key code that gives each keysym, shifted or not.
std::map<std::uint32_t, int> key_codes(const Xcb& xcb, xcb_connection_t* connection) {
  const xcb_setup_t& setup = *xcb.get_setup(connection);
  const int count = setup.max_keycode - setup.min_keycode + 1;
  const auto mapping = own(xcb.get_keyboard_mapping_reply(
      connection, xcb.get_keyboard_mapping(connection, setup.min_keycode, count), nullptr));
  const xcb_keysym_t* keysyms = xcb.get_keyboard_mapping_keysyms(mapping.get());
  std::map<std::uint32_t, int> codes;
  for (int at = 0; at < count * mapping->keysyms_per_keycode; ++at) {
    if (keysyms[at] != 0) codes.emplace(keysyms[at], setup.min_keycode + at / mapping->keysyms_per_keycode);
  }
  return codes;
}

}  // namespace

void Keyboard::listen(const std::array<std::uint32_t, key_count>& keysyms, hosts::Log& log) {
  std::ranges::copy(keysyms, keysyms_.begin());
  if (thread_.joinable() || std::ranges::count(keysyms, 0U) == key_count) return;
  thread_ = std::jthread([this, &log](const std::stop_token& stop) {
    try {
      watch(stop);
    } catch (const std::exception& error) {
      log.once("keys are off: {}", error.what());
    }
  });
}

std::array<bool, Keyboard::key_count> Keyboard::take_presses() {
  std::array<bool, key_count> pressed{};
  for (std::size_t key = 0; key < key_count; ++key) pressed[key] = presses_[key].exchange(0) % 2 != 0;
  return pressed;
}

void Keyboard::watch(const std::stop_token& stop) {
  const Xcb xcb;
  const std::unique_ptr<xcb_connection_t, decltype(xcb.disconnect)> owner(xcb.connect(nullptr, nullptr),
                                                                          xcb.disconnect);
  xcb_connection_t* connection = owner.get();
  if (xcb.connection_has_error(connection) != 0) fail(Fault::unsupported, "there is no X server");

  auto codes = key_codes(xcb, connection);
  std::array<bool, key_count> held{};
  for (; !stop.stop_requested(); std::this_thread::sleep_for(interval)) {
    // We asked for no events, so any that comes tells of a new layout.
    while (xcb_generic_event_t* event = xcb.poll_for_event(connection)) {
      std::free(event);
      codes = key_codes(xcb, connection);
    }
    const auto state = own(xcb.query_keymap_reply(connection, xcb.query_keymap(connection), nullptr));
    for (std::size_t key = 0; key < key_count; ++key) {
      const auto code = codes.find(keysyms_[key]);
      const bool down = code != codes.end() && (state->keys[code->second / 8] >> code->second % 8 & 1) != 0;
      if (down && !held[key]) ++presses_[key];
      held[key] = down;
    }
  }
}

}  // namespace relume::vulkan
