#include <boost/algorithm/string/split.hpp>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "common/text.hpp"
#include "doctor/doctor.hpp"

namespace relume::doctor {
namespace {

namespace fs = std::filesystem;

// Where the loader looks for implicit layers.
std::set<fs::path> layer_folders() {
  const auto or_else = [](const char* variable, const std::string& folders) {
    const char* given = std::getenv(variable);
    return given != nullptr && *given != '\0' ? given : folders;
  };
  const std::string home = or_else("HOME", "");
  const std::string all = or_else("XDG_CONFIG_HOME", home + "/.config") + ':' +
                          or_else("XDG_CONFIG_DIRS", "/etc/xdg") +
                          ":/etc:" + or_else("XDG_DATA_HOME", home + "/.local/share") + ':' +
                          or_else("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
  std::vector<std::string> roots;
  boost::split(roots, all, [](char letter) { return letter == ':'; });
  std::set<fs::path> folders;
  for (const fs::path root : roots) folders.insert((root / "vulkan/implicit_layer.d").lexically_normal());
  return folders;
}

// Empty if the manifest is not relume's.
fs::path library_of(const fs::path& manifest) try {
  const nlohmann::json layer = nlohmann::json::parse(read_file(manifest, 1 << 20)).at("layer");
  if (layer.at("name") != "VK_LAYER_RELUME_pass") return {};
  return (manifest.parent_path() / hosts::to_path(layer.at("library_path").get<std::string>()))
      .lexically_normal();
} catch (const std::exception&) {
  return {};
}

Finding check_layer(const fs::path& manifest, const fs::path& library, const fs::path& own_library) {
  const std::string name = hosts::to_text(manifest);
  if (!is_regular_file(library))
    return {fmt::format("{}: {} is missing", name, hosts::to_text(library)), "delete that manifest"};
  if (is_regular_file(own_library) && read_file(library) != read_file(own_library))
    return {name + ": another build of the layer than this relume's",
            "install this one over it, or delete it and " + hosts::to_text(library)};
  return {name + ": registered"};
}

}  // namespace

Findings check_layers(const fs::path& own_library) {
  Findings findings;
  for (const fs::path& folder : layer_folders()) {
    std::error_code absent;
    for (const fs::path& manifest : fs::directory_iterator(folder, absent)) {
      if (const fs::path library = library_of(manifest); !library.empty())
        findings.push_back(check_layer(manifest, library, own_library));
    }
  }
  if (findings.empty())
    findings.push_back({"not registered: `relume run` works, but RELUME=1 alone needs it installed"});
  if (!is_regular_file(own_library))
    findings.push_back({"this relume was built without the layer", "build it with scripts/demo"});
  if (std::getenv("RELUME_DISABLE") != nullptr) findings.push_back({"RELUME_DISABLE is set", "unset it"});
  return findings;
}

}  // namespace relume::doctor
