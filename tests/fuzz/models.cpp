// Every reader of src/model/formats.

#include <cstdlib>

#include "formats/fixtures.hpp"
#include "fuzz/target.hpp"
#include "model/formats/binary.hpp"
#include "model/formats/folder.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

// Mutations are wasted on weights, so an input abbreviates them: 0xF5 and a 16-bit count stand for zeros.
std::vector<std::byte> expand(Bytes input) {
  constexpr std::size_t most_bytes = 1 << 20;
  std::vector<std::byte> file;
  for (std::size_t index = 0; index < input.size() && file.size() < most_bytes; ++index) {
    if (input[index] == std::byte{0xF5} && index + 2 < input.size()) {
      file.resize(file.size() + formats::integer_at<std::uint16_t>(input, index + 1, ""));
      index += 2;
    } else {
      file.push_back(input[index]);
    }
  }
  file.shrink_to_fit();  // so that AddressSanitizer sees a read past the end
  return file;
}

struct Stages {
  Stages() { write_stages(tiny_records(), folder / "model"); }
  TemporaryFolder folder;
};

Model load(Bytes file) {
  static const Stages stages;
  return formats::has_text_at(file, 0, "{\"") ? formats::read_folder(file, stages.folder.path()).model
                                              : load_model(file, "input");
}

}  // namespace
}  // namespace relume::test

bool accepts(relume::Bytes input) {
  using namespace relume;
  try {
    const Model model = test::load(test::expand(input));
    return pack_model(model).size() == flat_bytes(model.topology);  // which checks every tensor's size
  } catch (const Failure& failure) {
    const bool blames_the_file = failure.fault() == Fault::format || failure.fault() == Fault::file;
    if (!blames_the_file || printable(failure.what()) != failure.what()) std::abort();
    return false;
  }
}
