#include "vulkan/session.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>

#include "base/files.hpp"

namespace relume::vulkan {
namespace {

namespace fs = std::filesystem;

// Wine gives a Windows program's own path here.
fs::path program_name() {
  std::string_view name = program_invocation_name;
  name.remove_prefix(name.find_last_of("/\\") + 1);
  return name.find_first_not_of('.') == std::string_view::npos ? "program" : name;
}

fs::path library_path() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&library_path), &info);
  return fs::path(info.dli_fname != nullptr ? info.dli_fname : "").lexically_normal();
}

fs::path xdg_folder(const char* variable, const char* in_home) {
  const char* folder = std::getenv(variable);
  if (folder != nullptr && folder[0] == '/') return fs::path(folder) / "relume";
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/nonexistent") / in_home / "relume";
}

}  // namespace

Session::Session() : Session(program_name(), xdg_folder("XDG_CONFIG_HOME", ".config")) {}

Session::Session(const fs::path& program, const fs::path& settings_folder)
    : log_(xdg_folder("XDG_STATE_HOME", ".local/state") / program),
      store_(settings_folder / program, log_, settings_folder) {
  log_.banner(program, library_path(), store_.file());
  log_.capture_library_messages();
}

std::shared_ptr<const hosts::Settings> Session::settings() {
  const std::scoped_lock lock(mutex_);
  const bool reloaded = store_.refresh();
  if (reloaded) log_.line("settings: reloaded");
  if (reloaded || !settings_) {
    enabled_flipped_ = split_flipped_ = false;
    keyboard_.listen({store_.get().toggle_key.keysym, store_.get().split_key.keysym}, log_);
  }
  const auto [toggled, split] = keyboard_.take_presses();
  if (settings_ && !reloaded && !toggled && !split) return settings_;

  hosts::Settings settings = store_.get();
  settings.enabled ^= enabled_flipped_ ^= toggled;
  settings.split_view ^= split_flipped_ ^= split;
  if (toggled || !settings.enabled) log_.line("the pass is {}", settings.enabled ? "on" : "off");
  settings_ = std::make_shared<const hosts::Settings>(std::move(settings));
  return settings_;
}

void Session::tell_terminal(std::string_view cause) const {
  const std::string line =
      fmt::format("relume: the pass is off: {} (see {})\n", printable(cause), printable_path(log_.file()));
  std::fputs(line.c_str(), stderr);
}

Session& session() {
  static auto* const only = new Session;
  return *only;
}

}  // namespace relume::vulkan
