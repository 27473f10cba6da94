#include "inspect/model.hpp"

#include <future>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "model/formats/blob.hpp"
#include "model/formats/built_in.hpp"
#include "model/formats/inventory.hpp"
#include "model/synthetic.hpp"

namespace relume {
namespace {

// The resource WEIGHTS_HT, as people who hold the DLL have published it.
constexpr std::string_view known_resource =
    "836f445d06ecd2e59bb9f17b84b91c143396fd76ccda1c9dc7fe81d5edd548f4";

std::string file_digest(const std::filesystem::path& path) {
  const Bytes built_in = formats::built_in_content_at(path);
  return built_in.empty() ? sha256(MappedFile(path).bytes()) : sha256(built_in);
}

std::string resource_digest(const Records& records) {
  Sha256 hash;
  formats::write_blob(records, [&](Bytes bytes) { hash.add(bytes); });
  return hash.finish();
}

void refuse_to_overwrite(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing)) {
    fail(Fault::file, "{}: the output would overwrite its own input", printable_path(output));
  }
}

}  // namespace

ModelIdentity identify(const std::filesystem::path& path, const StoredModel& stored) {
  const Topology& topology = stored.model.topology;
  const std::vector<std::byte> flat = pack_model(stored.model, stored.unused);
  std::future<std::string> of_file;
  std::future<std::string> of_resource;
  if (stored.container != Container::folder) of_file = std::async(file_digest, path);
  if (topology == Topology::full() || topology == Topology::small()) {
    of_resource = std::async(resource_digest, split_flat(topology, flat));
  }
  ModelIdentity identity{sha256(flat)};
  if (of_file.valid()) identity.file_sha256 = of_file.get();
  if (of_resource.valid()) identity.resource_sha256 = of_resource.get();
  identity.recognised = identity.resource_sha256 == known_resource;
  return identity;
}

void convert_model(const std::filesystem::path& input, NetworkChoice choice,
                   const std::filesystem::path& output) {
  container_for_output(output);
  refuse_to_overwrite(input, output);
  const StoredModel stored = read_model(input, choice);
  for (const auto& stage : stored.stage_files) refuse_to_overwrite(stage, output);
  save_model(output, stored);
}

void synthesise_model(std::string_view topology, int seed, const std::filesystem::path& output) {
  const Container container = container_for_output(output);
  for (const Topology& named : formats::named_topologies()) {
    if (named.name() != topology) continue;
    StoredModel stored = unpack_stored(container, split_flat(named, synthetic_flat_model(named, seed)));
    stored.notes = {{"name", fmt::format("synthetic, seed {}", seed)},
                    {"description", "Random weights for tests and timing. They do not improve a picture."}};
    return save_model(output, stored);
  }
  fail(Fault::invalid_argument, "'{}' is no topology; use full, small or tiny", printable(topology));
}

}  // namespace relume
