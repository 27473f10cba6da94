#include "model/formats/load.hpp"

#include <array>
#include <optional>

#include "model/formats/blob.hpp"
#include "model/formats/built_in.hpp"
#include "model/formats/dll.hpp"
#include "model/formats/folder.hpp"
#include "model/formats/indexed.hpp"
#include "model/formats/inventory.hpp"
#include "model/formats/pe.hpp"
#include "model/formats/safetensors.hpp"
#include "model/formats/stored.hpp"

namespace relume {
namespace {

using namespace formats;

// What people may hold in place of a model.
[[noreturn]] void refuse(Bytes content) {
  constexpr std::size_t dlssnr_bin_bytes = 147'756'560;
  if (content.empty()) fail(Fault::format, "the file is empty");
  if (content.size() == dlssnr_bin_bytes) {
    fail(Fault::format, "this is DLSSNR-AMD's rearranged copy of the weights; give nvngx_dlssnr.dll instead");
  }
  for (const char* magic : {"PK\x03\x04", "7z\xBC\xAF", "Rar!", "\x1F\x8B"}) {
    if (has_text_at(content, 0, magic)) fail(Fault::format, "this is an archive; unpack the model first");
  }
  if (has_text_at(content, 0, "version https://git-lfs")) {
    fail(Fault::format, "this is a Git LFS pointer; fetch the file with `git lfs pull`");
  }
  fail(Fault::format, "not a model: it has no known signature, and {} bytes are no flat model's size",
       content.size());
}

// `folder` is where a manifest's stage files would be.
StoredModel read_content(Bytes content, const std::optional<std::filesystem::path>& folder,
                         NetworkChoice choice) {
  if (is_pe(content)) return read_dll(content, choice);
  if (is_safetensors(content)) return read_safetensors(content);
  if (is_indexed(content)) return unpack_stored(Container::indexed, read_indexed(content));
  if (is_blob(content)) return unpack_stored(Container::blob, read_blob(content));
  // A flat model may start with any bytes, so its size goes before the short signatures.
  for (const Topology& topology : named_topologies()) {
    if (content.size() != flat_bytes(topology)) continue;
    return unpack_stored(Container::flat, split_flat(topology, content));
  }
  if (has_text_at(content, 0, "MZ")) return read_dll(content, choice);
  if (!is_manifest(content)) refuse(content);
  if (!folder) fail(Fault::format, "a model folder's manifest can only be loaded by its path");
  return read_folder(content, *folder);
}

template <class Reader>
StoredModel read_checked(const std::string& name, NetworkChoice choice, const Reader& read) {
  try {
    StoredModel stored = read();
    const Topology wanted = choice == NetworkChoice::small ? Topology::small() : Topology::full();
    if (choice != NetworkChoice::automatic && stored.model.topology != wanted) {
      fail(Fault::format, "it holds the {} network, not the {} one", stored.model.topology.name(),
           wanted.name());
    }
    return stored;
  } catch (const Failure& failure) {
    if (failure.fault() != Fault::format) throw;
    fail(Fault::format, "{}: {}", name, failure.what());
  }
}

}  // namespace

NetworkChoice parse_network_choice(std::string_view text) {
  if (text == "auto") return NetworkChoice::automatic;
  if (text == "full") return NetworkChoice::full;
  if (text == "small") return NetworkChoice::small;
  fail(Fault::invalid_argument, "there is no network {}; choose auto, full or small", quote(text));
}

std::string_view name_of(Container container) {
  constexpr std::array names{"dll", "resource", "dlssnr-on-amd", "opendlss-nr", "flat", "safetensors"};
  return names[static_cast<std::size_t>(container)];
}

StoredModel unpack_stored(Container container, const Records& records) {
  return {container, unpack_model(records), unused_bytes(records)};
}

StoredModel read_model(const std::filesystem::path& path, NetworkChoice choice) {
  return read_checked(printable_path(path), choice, [&] {
    if (const Bytes built_in = built_in_content_at(path); !built_in.empty())
      return read_safetensors(built_in);
    std::error_code missing;
    if (!std::filesystem::is_directory(path, missing)) {
      return read_content(MappedFile(path).bytes(), path.parent_path(), choice);
    }
    if (!std::filesystem::exists(path / manifest_name, missing) && !missing) {
      fail(Fault::format, "the folder has no {}; give a model folder or a model file", manifest_name);
    }
    return read_folder(MappedFile(path / manifest_name).bytes(), path);
  });
}

Model load_model(const std::filesystem::path& path, NetworkChoice choice) {
  return read_model(path, choice).model;
}

Model load_model(Bytes content, std::string_view name, NetworkChoice choice) {
  return read_checked(printable(name), choice, [&] { return read_content(content, {}, choice); }).model;
}

}  // namespace relume
