#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>

#include "model/formats/dll.hpp"
#include "model/formats/inventory.hpp"
#include "model/formats/safetensors.hpp"
#include "model/formats/stored.hpp"

namespace relume {

Container container_for_output(const std::filesystem::path& path) {
  const std::string ending = boost::to_lower_copy(path.extension().string(), std::locale::classic());
  if (ending == ".safetensors") return Container::safetensors;
  if (ending == ".flat") return Container::flat;
  if (ending == ".dll") return Container::dll;
  fail(Fault::invalid_argument, "{}: the name must end in .safetensors, .flat or .dll", printable_path(path));
}

void save_model(const std::filesystem::path& path, const StoredModel& stored) {
  const Container container = container_for_output(path);
  const Topology& topology = stored.model.topology;
  if (container != Container::safetensors && std::ranges::count(formats::named_topologies(), topology) == 0) {
    fail(Fault::unsupported, "{}: only .safetensors can hold a custom topology", printable_path(path));
  }
  if (container != Container::safetensors && stored.model.form != Form{}) {
    fail(Fault::unsupported, "{}: only .safetensors can hold a model of format version 2",
         printable_path(path));
  }
  AtomicFile file(path);
  const formats::Sink sink = [&](Bytes bytes) { file.write(bytes); };
  if (container == Container::safetensors) {
    formats::write_safetensors(stored, sink);
  } else {
    const std::vector<std::byte> flat = pack_model(stored.model, stored.unused);
    container == Container::flat ? sink(flat) : formats::write_dll(split_flat(topology, flat), sink);
  }
  file.commit();
}

}  // namespace relume
