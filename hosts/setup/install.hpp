// Puts the Direct3D 12 proxy into a game's folder and takes it out again. Neither asks a question, and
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
  std::filesystem::path
      model;         // empty: as the settings say, else weights in the folder, else the built-in one
  std::string name;  // one of proxy_names; empty to choose
};

// Also updates. After a failure the folder is as it was.
void install(const Request& request, const Reporter& report);
void uninstall(const std::filesystem::path& folder, const Reporter& report);

}  // namespace relume::setup
