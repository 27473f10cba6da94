// What belongs to the whole program: its settings, its log and its keys.
#pragma once

#include <memory>
#include <mutex>

#include "common/settings_store.hpp"
#include "vulkan/keyboard.hpp"

namespace relume::vulkan {

class Session {
 public:
  Session();

  [[nodiscard]] hosts::Log& log() { return log_; }

  // The files' settings, as the keys have changed them. A new pointer means new values.
  std::shared_ptr<const hosts::Settings> settings();

  // For a cause that keeps the pass off: whoever started the program from a terminal sees it there.
  void tell_terminal(std::string_view cause) const;

 private:
  Session(const std::filesystem::path& program, const std::filesystem::path& settings_folder);

  std::mutex mutex_;
  hosts::Log log_;
  hosts::SettingsStore store_;
  Keyboard keyboard_;
  std::shared_ptr<const hosts::Settings> settings_;
  bool enabled_flipped_ = false;
  bool split_flipped_ = false;
};

// Made at the first swap chain, so that a program that shows nothing leaves no trace. It never ends: other
// threads may still be presenting while the program exits.
Session& session();

}  // namespace relume::vulkan
