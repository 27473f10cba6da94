// What set-up reads in a game's folder: programs' headers, and its own record.

#include <cstdlib>

#include "base/error.hpp"
#include "fuzz/target.hpp"
#include "setup/executable.hpp"
#include "setup/record.hpp"
#include "support/environment.hpp"

bool accepts(relume::Bytes input) {
  using namespace relume;
  static const test::TemporaryFolder folder;
  const auto file = folder / "input";
  test::save(file, {reinterpret_cast<const char*>(input.data()), input.size()});
  if (const auto program = setup::read_executable(file)) return program->imports.contains("dxgi.dll");
  try {
    return setup::Record(file).lists("version.dll");
  } catch (const Failure& failure) {
    if (failure.fault() != Fault::format) std::abort();
    return false;
  }
}
