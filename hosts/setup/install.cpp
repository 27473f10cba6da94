#include "setup/install.hpp"

#include <algorithm>
#include <relume/relume.hpp>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "common/settings_store.hpp"
#include "common/text.hpp"
#include "setup/executable.hpp"
#include "setup/game_folder.hpp"
#include "setup/record.hpp"

namespace relume::setup {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

constexpr const char* legacy_settings_name = "dlssnr_on_amd.ini";
constexpr const char* weights_names[] = {"nvngx_dlssnr.dll", "dlssnr_on_amd_weights.bin"};

void check_game(const GameFolder& game, const GameFolder::Programs& programs) {
  const std::string folder = printable_path(game.path());
  if (const auto found = game.find_anti_cheat()) {
    fail(Fault::unsupported,
         "{}: this game has anti-cheat software; relume is for single-player games without it",
         printable_path(*found));
  }
  if (const auto inner = programs.use_direct3d() ? std::nullopt : game.inner_program_folder()) {
    fail(Fault::unsupported, "{}: the game's real program is in {}; install there", folder,
         printable_path(*inner));
  }
  if (programs.count == 0)
    fail(Fault::unsupported, "{}: there is no .exe here; name the folder of the game's program", folder);
  if (programs.all_32_bit) fail(Fault::unsupported, "{}: the programs here are not 64-bit x86 ones", folder);
}

std::string choose_name(const GameFolder& game, const GameFolder::Programs& programs, const Record& record,
                        const std::string& wanted) {
  const auto is_ours = [&](const std::string& name) { return record.owns(game / name); };
  if (!wanted.empty()) {
    if (!game.has(wanted) || is_ours(wanted)) return wanted;
    fail(Fault::file, "{}: it is not relume's, so it is left alone", printable_path(game / wanted));
  }
  const auto merit = [&](const std::string& name) {
    return is_ours(name) ? 3 : game.has(name) ? 0 : programs.imports.contains(name) ? 2 : 1;
  };
  const std::string best = *std::ranges::max_element(proxy_names, {}, merit);
  if (merit(best) > 0) return best;
  fail(Fault::file, "{}: version.dll, winmm.dll and dxgi.dll are all taken by other programs",
       printable_path(game.path()));
}

// The model that the settings should name from now on; empty to leave them as they are.
fs::path choose_model(const GameFolder& game, const Request& request, const hosts::Settings& settings,
                      const Reporter& report) {
  if (!request.model.empty()) {
    api::Model::load(hosts::to_text(request.model));
    return fs::canonical(request.model);
  }
  for (const char* name : weights_names) {
    if (!settings.model.empty() || !game.has(name)) continue;
    try {
      api::Model::load(hosts::to_text(game / name));
      return game / name;
    } catch (const api::Error& error) {
      report.warning(error.what());
    }
  }
  return {};
}

// As the game will read it: under Wine, drive Z is the Linux root.
std::string path_for_game(const GameFolder& game, const fs::path& file) {
  const fs::path inside = file.lexically_relative(game.path());
  if (!inside.empty() && *inside.begin() != "..") return hosts::to_text(inside);
  return (on_windows ? "" : "Z:") + hosts::to_text(file);
}

void remove_file(const fs::path& file) {
  std::error_code error;
  fs::remove(file, error);
  if (error) fail(Fault::file, "{}: cannot remove: {}", printable_path(file), error.message());
}

// The record learns the new hash first, so that the proxy is known as ours wherever this is interrupted.
void write_proxy(const GameFolder& game, const std::string& name, Bytes proxy, Record& record) {
  const Record before = record;
  const std::string hash = sha256(proxy);
  AtomicFile file(game / name);
  file.write(proxy);
  record.add(name, hash);
  record.save(game / record_name);
  try {
    for (const char* other : proxy_names) {
      if (other != name && record.owns(game / other)) remove_file(game / other);
    }
    file.commit();
  } catch (const Failure& failure) {
    game.has(record_name) ? before.save(game / record_name) : remove_file(game / record_name);
    fail(Fault::file, "{}; close the game and its launcher, and try again", failure.what());
  }
  for (const char* other : proxy_names) record.forget(other);
  record.add(name, hash);
}

void write_settings(const GameFolder& game, hosts::SettingsStore& store, const fs::path& model,
                    Record& record) {
  const fs::path file = game / settings_name;
  const bool ours = !game.has(settings_name) || record.owns(file);
  if (!game.has(settings_name) && !game.has(legacy_settings_name)) {
    const std::string text = hosts::new_settings_file({});
    write_file(file, std::as_bytes(std::span(text)));
    store.reload();
  }
  if (!model.empty()) {
    hosts::Settings changed = store.get();
    changed.model = path_for_game(game, model);
    if (!store.save(changed)) fail(Fault::file, "{}: cannot write", printable_path(file));
  }
  if (!ours || !fs::exists(file)) return;
  record.forget(settings_name);
  record.add(settings_name, hash_of_file(file));
}

void advise(const GameFolder& game, const GameFolder::Programs& programs, const std::string& name,
            const Reporter& report) {
  if (!programs.imports.contains("d3d12.dll")) {
    report.warning("no program here imports d3d12.dll; relume acts only if the game runs on Direct3D 12");
  }
  if (game.has(legacy_settings_name) &&
      std::ranges::any_of(proxy_names, [&](const char* other) { return other != name && game.has(other); })) {
    report.warning("DLSS-NR-on-AMD may still be installed here; remove it, or frames are processed twice");
  }
  const auto is_usable_gpu = [](const relume_device_info& device) {
    return device.is_gpu != 0 && device.unusable[0] == 0;
  };
  if (std::ranges::none_of(api::Device::list(), is_usable_gpu)) {
    report.warning("no usable GPU is visible now; `relume devices` lists what there is");
  }
  if (on_windows) return;
  report.result(fmt::format("Proton's launch option: WINEDLLOVERRIDES=\"{}=n,b\" %command%",
                            name.substr(0, name.find('.'))));
  if (!game.has("amdhip64_7.dll")) {
    report.warning(
        "Wine has no HIP runtime (amdhip64_7.dll), so the proxy will stay idle; "
        "the Vulkan layer needs none: use the launch option `relume run -- %command%`");
  }
}

}  // namespace

void install(const Request& request, const Reporter& report) {
  const GameFolder game(request.folder);
  const GameFolder::Programs programs = game.programs();
  check_game(game, programs);
  const MappedFile proxy(request.proxy);
  if (!read_executable(request.proxy).value_or(Executable{}).is_x64) {
    fail(Fault::format, "{}: it is not a 64-bit Windows library", printable_path(request.proxy));
  }
  Record record = game.has(record_name) ? Record(game / record_name) : Record();
  const std::string name = choose_name(game, programs, record, request.name);

  hosts::Log silent(game / record_name);  // which is no folder, so nothing is written
  hosts::SettingsStore store(game.path(), silent);
  const fs::path model = choose_model(game, request, store.get(), report);

  if (!game.has(log_name)) record.add(log_name, Record::any_content);
  write_proxy(game, name, proxy.bytes(), record);
  write_settings(game, store, model, record);
  record.save(game / record_name);

  report.result(fmt::format("{} relume {} as {}", game.has(record_name) ? "Updated to" : "Installed",
                            RELUME_VERSION_TEXT, printable_path(game / name)));
  report.result("Model: " + (!model.empty() ? printable_path(model)
                             : store.get().model.empty()
                                 ? "the built-in one"
                                 : "as " + printable_path(store.file().filename()) + " says"));
  report.result("Turn FSR on in the game; the End key opens the overlay.");
  advise(game, programs, name, report);
}

void uninstall(const fs::path& folder, const Reporter& report) {
  const GameFolder game(folder);
  if (!game.has(record_name)) {
    report.result(fmt::format("relume is not installed in {}", printable_path(game.path())));
    return;
  }
  const Record record(game / record_name);
  // Only these names, whatever the record says.
  for (const char* name : {proxy_names[0], proxy_names[1], proxy_names[2], settings_name, log_name}) {
    if (record.owns(game / name)) {
      remove_file(game / name);
    } else if (record.lists(name) && game.has(name)) {
      report.warning(
          fmt::format("{} has changed since relume wrote it, so it is kept", printable_path(game / name)));
    }
  }
  remove_file(game / record_name);
  report.result(fmt::format("Removed relume from {}", printable_path(game.path())));
}

}  // namespace relume::setup
