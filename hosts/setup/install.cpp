#include "setup/install.hpp"

#include <algorithm>
#include <relume/relume.hpp>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "common/proxy_kind.hpp"
#include "common/settings_store.hpp"
#include "common/text.hpp"
#include "setup/executable.hpp"
#include "setup/program.hpp"
#include "setup/record.hpp"

namespace relume::setup {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

constexpr const char* weights_names[] = {"nvngx_dlssnr.dll", "dlssnr_on_amd_weights.bin"};

Program check_game(const GameFolder& game, bool folder_is_certain) {
  const std::string folder = printable_path(game.path());
  if (const auto found = game.find_anti_cheat()) {
    fail(Fault::unsupported,
         "{}: this game has anti-cheat software; relume is for single-player games without it",
         printable_path(*found));
  }
  const std::optional<Program> program = find_game(game);
  const bool is_certain = program && (folder_is_certain || program->drawing != Drawing::unknown);
  if (const auto inner = is_certain ? std::nullopt : game.inner_program_folder()) {
    fail(Fault::unsupported, "{}: the game's real program is in {}; install there{}", folder,
         printable_path(*inner), program ? ", or insist with --as" : "");
  }
  if (!program)
    fail(Fault::unsupported, "{}: there is no .exe here; name the folder of the game's program", folder);
  if (!program->is_x64) fail(Fault::unsupported, "{}: the programs here are not 64-bit x86 ones", folder);
  return *program;
}

bool is_dlssnr_on_amd(const fs::path& file) try {
  return hosts::proxy_kind(MappedFile(file).bytes()) == hosts::ProxyKind::dlssnr_on_amd;
} catch (const Failure&) {
  return false;  // what cannot be read cannot be loaded
}

void refuse_dlssnr_on_amd(const GameFolder& game) {
  for (const auto& [name, file] : game.entries()) {
    if ((name.ends_with(".dll") || name.ends_with(".asi")) && is_dlssnr_on_amd(file)) {
      fail(Fault::unsupported,
           "{}: this is DLSS-NR-on-AMD; remove it first, or frames would be processed twice",
           printable_path(file));
    }
  }
}

void refuse_link(const fs::path& file) {
  if (std::error_code ignored; is_symlink(file, ignored)) {
    fail(Fault::file, "{}: it is a link, and set-up changes nothing outside the game's folder",
         printable_path(file));
  }
}

std::string choose_name(const GameFolder& game, const Program& program, const Record& record,
                        const std::string& wanted) {
  const auto is_ours = [&](const std::string& name) { return record.owns(game / name); };
  if (!wanted.empty()) {
    if (!game.has(wanted) || is_ours(wanted)) return wanted;
    fail(Fault::file, "{}: it is not relume's, so it is left alone", printable_path(game / wanted));
  }
  const auto merit = [&](const std::string& name) {
    return std::tuple(is_ours(name), !game.has(name), program.loads(name));
  };
  const std::string best = *std::ranges::max_element(proxy_names, {}, merit);
  if (is_ours(best) || !game.has(best)) return best;
  fail(Fault::file, "{}: version.dll, winmm.dll and dxgi.dll are all taken by other programs",
       printable_path(game.path()));
}

// The model that the settings should name from now on; empty to leave them as they are.
fs::path choose_model(const GameFolder& game, const Request& request, const hosts::Settings& settings,
                      const Reporter& report) {
  if (!request.model.empty()) {
    refuse_link(game / settings_name);
    api::Model::load(hosts::to_text(request.model));
    const bool is_built_in =
        !fs::is_regular_file(request.model) && !fs::exists(request.model / "manifest.json");
    return is_built_in ? request.model : fs::canonical(request.model);
  }
  for (const char* name : weights_names) {
    if (!settings.model.empty() || !game.has(name) || is_symlink(game / settings_name)) continue;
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
  if (file.is_relative()) return hosts::to_text(file);  // the name of a built-in model
  const fs::path inside = file.lexically_relative(game.path());
  if (!inside.empty() && *inside.begin() != "..") return hosts::to_text(inside);
  return (on_windows ? "" : "Z:") + hosts::to_text(file);
}

void remove_file(const fs::path& file) {
  std::error_code error;
  fs::remove(file, error);
  if (error) fail(Fault::file, "{}: cannot remove: {}", printable_path(file), error.message());
}

// What an interrupted command may have left.
void remove_unfinished_files(const GameFolder& game) {
  for (const auto& [name, file] : game.entries()) {
    if (std::error_code ignored; name.starts_with(".relume-") && name.ends_with(".part"))
      fs::remove(file, ignored);
  }
}

// Empty to leave relume.ini as it is, or to go on without one.
std::string new_settings(const GameFolder& game, hosts::SettingsStore& store, const fs::path& model) {
  if (!model.empty()) return store.text_with({{"Model", path_for_game(game, model)}});
  return game.has(settings_name) || fs::exists(store.file()) ? "" : hosts::new_settings_file({});
}

// The old proxy goes only once the new one is in place.
void replace_proxy(const GameFolder& game, const std::string& name, AtomicFile& proxy, const Record& record) {
  proxy.commit();
  try {
    for (const char* other : proxy_names) {
      if (other != name && record.owns(game / other)) remove_file(game / other);
    }
  } catch (const Failure&) {
    if (!game.has(name)) remove_file(game / name);
    throw;
  }
}

// The record learns the new hashes first, so that each file is known as ours wherever this is interrupted.
void write_files(const GameFolder& game, const std::string& name, Bytes proxy, Bytes settings,
                 Record record) {
  const Record before = record;
  AtomicFile new_proxy(game / name);
  new_proxy.write(proxy);
  std::optional<AtomicFile> new_settings;
  if (!settings.empty()) new_settings.emplace(game / settings_name).write(settings);
  const bool settings_are_ours =
      new_settings && (!game.has(settings_name) || record.owns(game / settings_name));

  const auto note_hashes = [&] {
    record.add(name, sha256(proxy));
    if (settings_are_ours) record.add(settings_name, sha256(settings));
    record.save(game / record_name);
  };
  if (!game.has(log_name)) record.add(log_name, Record::any_content);
  note_hashes();
  try {
    replace_proxy(game, name, new_proxy, record);
  } catch (const Failure& failure) {
    game.has(record_name) ? before.save(game / record_name) : remove_file(game / record_name);
    fail(Fault::file, "{}; close the game and its launcher, and try again", failure.what());
  }
  if (new_settings) new_settings->commit();
  for (const char* other : proxy_names) record.forget(other);
  if (settings_are_ours) record.forget(settings_name);
  note_hashes();
}

void advise(const GameFolder& game, const Program& program, const std::string& name, const Reporter& report) {
  if (program.drawing != Drawing::direct3d12) {
    report.warning(
        fmt::format("{} does not import d3d12.dll; relume acts only if the game runs on Direct3D 12",
                    printable_path(program.file.filename())));
  }
  // The proxy cannot share memory with a Vulkan device.
  const auto is_usable_gpu = [](const relume_device_info& device) {
    return device.is_gpu != 0 && device.unusable[0] == 0 &&
           !std::string_view(device.id).starts_with("vulkan");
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
        "the Vulkan layer needs none: use the launch option `RELUME=1 %command%`");
  }
}

}  // namespace

void install(const Request& request, const Reporter& report) {
  const GameFolder game(request.folder);
  const Program program = check_game(game, !request.name.empty());
  refuse_dlssnr_on_amd(game);
  refuse_link(game / record_name);
  const MappedFile proxy(request.proxy);
  if (!read_executable(request.proxy).value_or(Executable{}).is_x64) {
    fail(Fault::format, "{}: it is not a 64-bit Windows library", printable_path(request.proxy));
  }
  const Record record = game.has(record_name) ? Record(game / record_name) : Record();
  const std::string name = choose_name(game, program, record, request.name);

  hosts::Log silent(game / record_name);  // which is no folder, so nothing is written
  hosts::SettingsStore store(game.path(), silent);
  const fs::path model = choose_model(game, request, store.get(), report);

  const std::string settings = new_settings(game, store, model);
  remove_unfinished_files(game);
  write_files(game, name, proxy.bytes(), std::as_bytes(std::span(settings)), record);

  report.result(fmt::format("{} relume {} as {}, for {}", game.has(record_name) ? "Updated to" : "Installed",
                            RELUME_VERSION_TEXT, printable_path(game / name),
                            printable_path(program.file.filename())));
  report.result("Model: " + (!model.empty() ? printable_path(model)
                             : store.get().model.empty()
                                 ? "the built-in one"
                                 : "as " + printable_path(store.file().filename()) + " says"));
  report.result("Turn FSR on in the game; the End key opens the overlay.");
  advise(game, program, name, report);
}

void uninstall(const fs::path& folder, const Reporter& report) {
  const GameFolder game(folder);
  const Record record = game.has(record_name) ? Record(game / record_name) : Record();
  remove_unfinished_files(game);
  bool removed = false;
  // Only these names, whatever the record says.
  for (const std::string name : {proxy_names[0], proxy_names[1], proxy_names[2], settings_name, log_name}) {
    if (record.owns(game / name)) {
      remove_file(game / name);
      removed = true;
    } else if (game.has(name) && (record.lists(name) || name == settings_name || name == log_name)) {
      report.warning(fmt::format(
          "{} {}, so it is kept", printable_path(game / name),
          record.lists(name) ? "has changed since relume wrote it" : "is not in the install record"));
    }
  }
  if (game.has(record_name)) remove_file(game / record_name);
  report.result((removed ? "Removed relume from " : "relume is not installed in ") +
                printable_path(game.path()));
}

}  // namespace relume::setup
