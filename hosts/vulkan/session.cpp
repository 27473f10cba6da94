#include "vulkan/session.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>

#include "base/files.hpp"
#include "common/reached_mark.hpp"
#include "vulkan/keyboard.hpp"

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

// Whoever started the program from a terminal sees it there.
void tell_terminal(const std::string& cause) {
  const std::string line = fmt::format("relume: the pass is off: {} (see {})\n", printable(cause),
                                       printable_path(session().log().file()));
  std::fputs(line.c_str(), stderr);
}

hosts::GameSession& start_session() {
  hosts::remove_reached_mark();
  const fs::path program = program_name();
  const fs::path settings = xdg_folder("XDG_CONFIG_HOME", ".config");
  auto& session =
      *new hosts::GameSession({.program = program,
                               .library = library_path(),
                               .log_folder = xdg_folder("XDG_STATE_HOME", ".local/state") / program,
                               .settings_folder = settings / program,
                               .shared_settings_folder = settings,
                               .finds_depth = true,
                               .on_setup_failure = tell_terminal});
  watch_keys(session);
  return session;
}

}  // namespace

hosts::GameSession& session() {
  static hosts::GameSession& only = start_session();
  return only;
}

}  // namespace relume::vulkan
