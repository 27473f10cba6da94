#include "setup/program.hpp"

#include <algorithm>
#include <tuple>

#include "setup/executable.hpp"
#include "setup/record.hpp"

namespace relume::setup {
namespace {

void follow_imports(const GameFolder& folder, const Executable& importer, Loading how, Program& program) {
  const auto follow = [&](const std::string& name, Loading loading) {
    if (program.loads(name) >= loading) return;
    program.libraries[name] = loading;
    // Under a proxy's name lies a mod, which says nothing of the game.
    if (!folder.has(name) || std::ranges::count(proxy_names, name) != 0) return;
    if (const auto library = read_executable(folder / name)) {
      follow_imports(folder, *library, std::min(loading, Loading::through_another), program);
    }
  };
  for (const std::string& name : importer.imports) follow(name, how);
  for (const std::string& name : importer.delayed_imports) follow(name, Loading::late);
}

Program read_program(const GameFolder& folder, const std::filesystem::path& file) {
  const Executable executable = read_executable(file).value_or(Executable{.is_x64 = true});
  Program program{file, executable.is_x64};
  follow_imports(folder, executable, Loading::directly, program);
  if (program.libraries.contains("dxgi.dll")) program.drawing = Drawing::dxgi;
  if (program.libraries.contains("d3d11.dll")) program.drawing = Drawing::direct3d11;
  // Streamline's interposer is linked in place of both.
  if (executable.brings_direct3d12 || program.libraries.contains("d3d12.dll") ||
      program.libraries.contains("sl.interposer.dll")) {
    program.drawing = Drawing::direct3d12;
  }
  return program;
}

auto likelihood(const Program& program) {
  std::error_code ignored;
  return std::tuple(program.is_x64, program.drawing, file_size(program.file, ignored));
}

}  // namespace

std::optional<Program> find_game(const GameFolder& folder) {
  std::optional<Program> best;
  for (const auto& [name, file] : folder.entries()) {
    if (!name.ends_with(".exe") || name == "relume.exe") continue;
    Program program = read_program(folder, file);
    if (!best || likelihood(program) > likelihood(*best)) best = std::move(program);
  }
  return best;
}

}  // namespace relume::setup
