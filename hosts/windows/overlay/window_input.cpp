#include "windows/overlay/window_input.hpp"

#include <windowsx.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace relume::overlay {
namespace {

constexpr const wchar_t* earlier_procedure = L"relume.procedure";
constexpr std::size_t most_presses = 64;

struct Listener {
  std::mutex mutex;
  Input input;
  bool button_held = false;
  bool captures = false;
};
Listener& listener = *new Listener;  // never destroyed: messages come until the process ends

Input::Action action_of(WPARAM key) {
  switch (key) {
    case VK_UP: return Input::Action::up;
    case VK_DOWN: return Input::Action::down;
    case VK_LEFT: return Input::Action::left;
    case VK_RIGHT: return Input::Action::right;
    case VK_RETURN: return Input::Action::enter;
    default: return Input::Action::none;
  }
}

// True if the message is the overlay's alone.
bool note(HWND window, UINT message, WPARAM first, LPARAM second) {
  RECT client{};
  const bool is_mouse =
      message >= WM_MOUSEMOVE && message <= WM_MBUTTONDBLCLK && GetClientRect(window, &client);
  const std::scoped_lock lock(listener.mutex);
  Input& input = listener.input;
  if (message == WM_KEYDOWN || message == WM_SYSKEYDOWN) {
    const Input::Press press{
        {.virtual_key = static_cast<int>(first)}, action_of(first), (HIWORD(second) & KF_REPEAT) != 0};
    if (input.presses.size() < most_presses) input.presses.push_back(press);
    return listener.captures && message == WM_KEYDOWN && press.action != Input::Action::none;
  }
  if (!is_mouse) return false;
  input.mouse_x = static_cast<float>(GET_X_LPARAM(second)) / std::max(client.right, 1L);
  input.mouse_y = static_cast<float>(GET_Y_LPARAM(second)) / std::max(client.bottom, 1L);
  listener.button_held = (first & MK_LBUTTON) != 0;
  input.mouse_down |= listener.button_held;  // a click may be shorter than a frame
  // The game sees every release, so that nothing stays held.
  return listener.captures && message != WM_LBUTTONUP && message != WM_RBUTTONUP && message != WM_MBUTTONUP;
}

LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM first, LPARAM second) {
  if (note(window, message, first, second)) return 0;
  return CallWindowProcW(reinterpret_cast<WNDPROC>(GetPropW(window, earlier_procedure)), window, message,
                         first, second);
}

}  // namespace

Input take_input(HWND window, bool captures) {
  if (window != nullptr && GetPropW(window, earlier_procedure) == nullptr) {
    auto* earlier = reinterpret_cast<HANDLE>(GetWindowLongPtrW(window, GWLP_WNDPROC));
    if (earlier != nullptr && SetPropW(window, earlier_procedure, earlier)) {
      SetWindowLongPtrW(window, GWLP_WNDPROC, reinterpret_cast<LONG_PTR>(procedure));
    }
  }
  const std::scoped_lock lock(listener.mutex);
  listener.captures = captures;
  Input& input = listener.input;
  input.mouse_down |= listener.button_held;
  return std::exchange(input, {{}, input.mouse_x, input.mouse_y});
}

}  // namespace relume::overlay
