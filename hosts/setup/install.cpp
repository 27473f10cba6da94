#include "setup/install.hpp"

#include <algorithm>
#include <relume/relume.hpp>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "common/ini.hpp"
#include "common/proxy_kind.hpp"
#include "common/settings_store.hpp"
#include "common/text.hpp"
#include "setup/executable.hpp"
#include "setup/program.hpp"
#include "setup/proxy_places.hpp"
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

fs::path choose_place(const GameFolder& game, const Program& program, const Record& record,
                      std::string wanted) {
  const auto is_ours = [&](const std::string& name) { return record.owns(game / name); };
  if (wanted.empty() && (has_optiscaler(game) || is_ours(plug_in_name))) wanted = plug_in_name;
  if (!wanted.empty()) {
    fs::path place = wanted == plug_in_name ? place_for_plug_in(game) : game / wanted;
    refuse_link(place.parent_path());
    if (std::error_code ignored; !exists(symlink_status(place, ignored)) || record.owns(place)) return place;
    fail(Fault::file, "{}: it is not relume's, so it is left alone", printable_path(place));
  }
  const auto merit = [&](const std::string& name) {
    return std::tuple(is_ours(name), !game.has(name), program.loads(name));
  };
  const std::string best = *std::ranges::max_element(proxy_names, {}, merit);
  if (is_ours(best) || !game.has(best)) return game / best;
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

bool has_setting(const GameFolder& game, const char* name) {
  const auto is_it = [&](const auto& entry) {
    return hosts::find_setting(entry.name) == hosts::find_setting(name);
  };
  return game.has(settings_name) &&
         std::ranges::any_of(hosts::IniDocument(read_file(game / settings_name, 1 << 20)).entries("relume"),
                             is_it);
}

// Empty to leave relume.ini as it is, or to go on without one.
std::string new_settings(const GameFolder& game, const Program& program, hosts::SettingsStore& store,
                         const fs::path& model) {
  std::vector<hosts::NamedValue> changes;
  if (!model.empty()) changes.push_back({"Model", path_for_game(game, model)});
  // Few Direct3D 11 games have an FSR that can be reached.
  if (program.drawing == Drawing::direct3d11 && !is_symlink(game / settings_name) &&
      !has_setting(game, "BackBuffer"))
    changes.push_back({"BackBuffer", "on"});
  if (!changes.empty()) return store.text_with(changes);
  return game.has(settings_name) || fs::exists(store.file()) ? "" : hosts::new_settings_file({});
}

// The old proxy goes only once the new one is in place.
void replace_proxy(const GameFolder& game, const fs::path& place, AtomicFile& proxy, const Record& record) {
  const bool is_new = !exists(place);
  proxy.commit();
  try {
    for (const fs::path& other : proxy_places(game)) {
      if (other != place && record.owns(other)) remove_file(other);
    }
  } catch (const Failure&) {
    if (is_new) remove_file(place);
    throw;
  }
}

// The record learns the new hashes first, so that each file is known as ours wherever this is interrupted.
void write_files(const GameFolder& game, const fs::path& place, Bytes proxy, Bytes settings, Record record) {
  const Record before = record;
  const std::string name = hosts::lower_case(hosts::to_text(place.filename()));
  create_directory(place.parent_path());
  AtomicFile new_proxy(place);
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
    replace_proxy(game, place, new_proxy, record);
  } catch (const Failure& failure) {
    game.has(record_name) ? before.save(game / record_name) : remove_file(game / record_name);
    fail(Fault::file, "{}; close the game and its launcher, and try again", failure.what());
  }
  if (new_settings) new_settings->commit();
  for (const char* other : proxy_names) record.forget(other);
  record.forget(plug_in_name);
  if (settings_are_ours) record.forget(settings_name);
  note_hashes();
}

void advise(const GameFolder& game, const Program& program, const fs::path& place, const Reporter& report) {
  const bool is_plug_in = place.filename() == plug_in_name, is_older = program.drawing == Drawing::direct3d11;
  if (is_plug_in && has_optiscaler(game)) {
    report.result(fmt::format("In OptiScaler.ini, set LoadAsiPlugins=true and {}.",
                              is_older ? "Dx11Upscaler=fsr31_12" : "Dx12Upscaler=fsr31"));
  }
  report.result(is_older ? "This is a Direct3D 11 game, which needs no FSR; the End key opens the overlay."
                         : "Turn FSR on in the game; the End key opens the overlay.");
  if (program.drawing < Drawing::direct3d11) {
    report.warning(fmt::format(
        "{} does not import d3d12.dll or d3d11.dll; relume acts only if the game runs on Direct3D 12 or 11",
        printable_path(program.file.filename())));
  }
  const auto is_usable_gpu = [](const relume_device_info& device) {
    return device.is_gpu != 0 && device.unusable[0] == 0;
  };
  if (std::ranges::none_of(api::Device::list(), is_usable_gpu)) {
    report.warning("no usable GPU is visible now; `relume devices` lists what there is");
  }
  if (on_windows) return;
  // The layer finds a Direct3D 11 game's depth without copies, and lends vkd3d-proton the GPU's matrices.
  const std::string stem = hosts::lower_case(hosts::to_text(place.stem()));
  report.result(fmt::format("Proton's launch option: RELUME=1 {}%command%",
                            is_plug_in ? "" : fmt::format("WINEDLLOVERRIDES=\"{}=n,b\" ", stem)));
  if (is_older)
    report.warning("under Proton, the Vulkan layer alone is faster for this game: `RELUME=1 %command%`");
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
  const fs::path place = choose_place(game, program, record, request.name);

  hosts::Log silent(game / record_name);  // which is no folder, so nothing is written
  hosts::SettingsStore store(game.path(), silent);
  const fs::path model = choose_model(game, request, store.get(), report);

  const std::string settings = new_settings(game, program, store, model);
  remove_unfinished_files(game);
  write_files(game, place, proxy.bytes(), std::as_bytes(std::span(settings)), record);

  report.result(fmt::format("{} relume {} as {}, for {}", game.has(record_name) ? "Updated to" : "Installed",
                            RELUME_VERSION_TEXT, printable_path(place),
                            printable_path(program.file.filename())));
  report.result("Model: " + (!model.empty() ? printable_path(model)
                             : store.get().model.empty()
                                 ? "the built-in one"
                                 : "as " + printable_path(store.file().filename()) + " says"));
  advise(game, program, place, report);
}

void uninstall(const fs::path& folder, const Reporter& report) {
  const GameFolder game(folder);
  const Record record = game.has(record_name) ? Record(game / record_name) : Record();
  remove_unfinished_files(game);
  bool removed = false;
  // Only these names, whatever the record says.
  std::vector<fs::path> files = proxy_places(game);
  files.insert(files.end(), {game / settings_name, game / log_name});
  for (const fs::path& file : files) {
    const std::string name = hosts::lower_case(hosts::to_text(file.filename()));
    if (std::error_code ignored; record.owns(file)) {
      remove_file(file);
      if (file.parent_path() != game.path()) fs::remove(file.parent_path(), ignored);  // if it is empty
      removed = true;
    } else if (exists(symlink_status(file, ignored)) &&
               (record.lists(name) || name == settings_name || name == log_name)) {
      report.warning(fmt::format(
          "{} {}, so it is kept", printable_path(file),
          record.lists(name) ? "has changed since relume wrote it" : "is not in the install record"));
    }
  }
  if (game.has(record_name)) remove_file(game / record_name);
  report.result((removed ? "Removed relume from " : "relume is not installed in ") +
                printable_path(game.path()));
}

}  // namespace relume::setup
