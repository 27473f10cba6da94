// A dump's meta file, beside images of 2x2 pixels.

#include <cstdlib>

#include "base/error.hpp"
#include "fuzz/target.hpp"
#include "jobs/dump.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

struct Images {
  Images() {
    for (const auto& [name, channels] : {std::pair("in", 3), {"mv", 2}, {"depth", 1}, {"mask", 3}})
      save(folder / fmt::format("dlssnr_{}1.raw", name), std::string(4 * sizeof(float) * channels, '\0'));
  }
  TemporaryFolder folder;
};

}  // namespace
}  // namespace relume::test

bool accepts(relume::Bytes input) {
  using namespace relume;
  static const test::Images images;
  const auto meta = images.folder / "dlssnr_meta1.json";
  test::save(meta, {reinterpret_cast<const char*>(input.data()), input.size()});
  try {
    const jobs::Dump dump(meta);
    if (dump.frame.colour.width * dump.frame.colour.height != 4) std::abort();
    return true;
  } catch (const Failure& failure) {
    const bool blames_the_file = failure.fault() == Fault::format || failure.fault() == Fault::file;
    if (!blames_the_file || printable(failure.what()) != failure.what()) std::abort();
    return false;
  }
}
