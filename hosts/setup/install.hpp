// Puts the proxy into a game's folder and takes it out again. Neither asks a question, and
// neither replaces or removes a file that is not ours.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace relume::setup {

struct Reporter {
  std::function<void(const std::string&)> result;
  std::function<void(const std::string&)> warning;
};

struct Request {
  std::filesystem::path folder;
  std::filesystem::path proxy;  // relume_proxy.dll
  // Empty: as the settings say, else weights in the folder, else the built-in one.
  std::filesystem::path model;
  // One of proxy_names, or relume.asi; empty to choose. Whoever gives it is also believed about the folder.
  std::string name;
};

// Also updates. After a failure the folder is as it was, and after an interruption either command tidies up.
void install(const Request& request, const Reporter& report);
void uninstall(const std::filesystem::path& folder, const Reporter& report);

}  // namespace relume::setup
