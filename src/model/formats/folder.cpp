#include "model/formats/folder.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/sha256.hpp"
#include "model/formats/binary.hpp"
#include "model/formats/inventory.hpp"
#include "model/formats/json.hpp"

namespace relume::formats {
namespace {

std::filesystem::path find_stage(const std::filesystem::path& folder, const std::string& file) {
  std::string name = file;
  std::ranges::replace(name, '\\', '/');
  if (name.empty() || name.starts_with('/') || name.find("..") != std::string::npos ||
      name.find_first_of(std::string_view(":\0", 2)) != std::string::npos) {
    fail(Fault::format, "the stage file {} must be a path inside the folder, without \"..\"", quote(file));
  }
  // Tools disagree on what the name is relative to.
  std::error_code missing;
  for (const auto& path : {folder / "model" / name, folder / name}) {
    if (std::filesystem::exists(path, missing)) return path;
  }
  fail(Fault::format, "the stage file {} is neither in model/ nor beside the manifest", quote(file));
}

}  // namespace

bool is_manifest(Bytes content) {
  // Past white space, byte-order marks and the zeros of UTF-16.
  constexpr std::string_view filler{" \t\r\n\0\xEF\xBB\xBF\xFE\xFF", 10};
  const std::string_view start = as_text(content).substr(0, 256);
  const std::size_t first = start.find_first_not_of(filler);
  return first != std::string_view::npos && start[first] == '{';
}

StoredModel read_folder(Bytes manifest_text, const std::filesystem::path& folder) {
  const nlohmann::json document = parse_json(manifest_text, "the manifest");
  const JsonValue manifest(document, "manifest");

  std::map<std::string, MappedFile> stages;
  std::vector<std::filesystem::path> stage_files;
  for (const JsonValue& stage : manifest["stages"].items(most_records)) {
    const std::string& id = stage["id"].text();
    const std::string& file = stage["file"].text();
    const auto [entry, is_new] = stages.try_emplace(id, stage_files.emplace_back(find_stage(folder, file)));
    if (!is_new) fail(Fault::format, "stage {} is repeated", quote(id));
    const std::size_t size = entry->second.bytes().size();
    if (stage.has("packedByteLength") && stage["packedByteLength"].count() != size) {
      fail(Fault::format, "the stage file {} has {} bytes; the manifest says {}", quote(file), size,
           stage["packedByteLength"].count());
    }
    if (stage.has("sha256") && !stage["sha256"].text().empty() &&
        !boost::iequals(stage["sha256"].text(), sha256(entry->second.bytes()), std::locale::classic())) {
      fail(Fault::format, "the stage file {} is damaged: its SHA-256 is not the one in the manifest",
           quote(file));
    }
  }

  std::vector<FoundRecord> found;
  for (const JsonValue& tensor : manifest["tensors"].items(most_records)) {
    const std::string& name = tensor["name"].text();
    const std::string& id = tensor["stage"].text();
    const std::string which = fmt::format("record {} in stage {}", quote(name), quote(id));
    const auto stage = stages.find(id);
    if (stage == stages.end()) fail(Fault::format, "{}: the manifest has no such stage", which);
    const std::uint64_t offset = tensor["stageOffset"].count();
    found.push_back(
        {name, slice(stage->second.bytes(), offset, tensor["byteLength"].count(), which), offset});
  }

  StoredModel stored = unpack_stored(Container::folder, check_inventory(found));
  stored.stage_files = std::move(stage_files);
  return stored;
}

}  // namespace relume::formats
