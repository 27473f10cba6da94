#include "doctor/doctor.hpp"

#include <relume/relume.hpp>
#include <sstream>

#include "base/error.hpp"
#include "common/game_device.hpp"
#include "common/proxy_kind.hpp"
#include "common/text.hpp"
#include "setup/game_folder.hpp"
#include "setup/proxy_places.hpp"

namespace relume::doctor {

Findings check_devices() {
  Findings findings;
  bool has_gpu = false;
  for (const relume_backend_info& backend : api::list_backends()) {
    if (backend.is_gpu == 0) continue;
    const std::vector<relume_device_info> devices = api::Device::list(backend.name);
    if (devices.empty()) findings.push_back({relume_last_message()});
    for (const relume_device_info& device : devices) {
      const bool is_usable = device.unusable[0] == 0;
      has_gpu = has_gpu || (is_usable && device.is_gpu != 0);
      findings.push_back({fmt::format("{}: {} ({}){}", device.id, device.name,
                                      is_usable ? device.architecture : device.unusable,
                                      device.is_gpu != 0 ? "" : ", in software")});
    }
  }
  if (!has_gpu)
    findings.push_back(
        {"no GPU can run the pass", "install or update the GPU's driver; it needs Vulkan 1.3"});
  return findings;
}

Findings check_settings(const std::filesystem::path& folder, const std::filesystem::path& shared_folder) {
  hosts::Log complaints(folder);
  const hosts::SettingsStore store(folder, complaints, shared_folder, hosts::settings_in_environment());
  Findings findings;
  std::istringstream lines(complaints.take_held_back());
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    findings.push_back({line, "correct or remove that line"});
  }
  const hosts::Settings& settings = store.get();
  const std::string file = hosts::to_text(store.file());
  if (!settings.enabled)
    findings.push_back({file + ": the pass is switched off",
                        fmt::format("press {} in the game, or set Enabled=on", settings.toggle_key.name)});
  try {
    const relume_model_info model = hosts::load_model(settings).info();
    findings.push_back({fmt::format("{}: the model is {} ({} blocks)", file,
                                    settings.model.empty() ? "built in" : settings.model, model.blocks)});
  } catch (const api::Error& error) {
    findings.push_back(
        {fmt::format("{}: {}", file, error.what()), "correct Model, or remove it for the built-in one"});
  }
  return findings;
}

Findings check_proxy(const std::filesystem::path& path) {
  const setup::GameFolder folder(path);
  Findings findings;
  int ours = 0;
  for (const std::filesystem::path& file : setup::proxy_places(folder)) {
    if (!is_regular_file(file)) continue;
    const std::string name = hosts::lower_case(hosts::to_text(file.lexically_relative(folder.path())));
    const hosts::ProxyKind kind = hosts::proxy_kind(MappedFile(file).bytes());
    if (kind == hosts::ProxyKind::relume) {
      findings.push_back({fmt::format("{} is relume's proxy", name),
                          ++ours > 1 ? "run `relume install` again: one is enough" : ""});
    } else if (kind == hosts::ProxyKind::dlssnr_on_amd) {
      findings.push_back(
          {fmt::format("{} is DLSS-NR-on-AMD", name), "remove it: relume stays idle beside it"});
    } else {
      findings.push_back({fmt::format("{} is another mod's", name)});
    }
  }
  if (ours > 0) return findings;
  const std::filesystem::path right = folder.inner_program_folder().value_or(path);
  findings.push_back(
      {"relume is not installed here", fmt::format("run `relume install` on {}", hosts::to_text(right))});
  return findings;
}

}  // namespace relume::doctor
