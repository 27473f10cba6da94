#include "model/formats/dll.hpp"

#include <optional>

#include "model/formats/blob.hpp"
#include "model/formats/pe.hpp"

namespace relume::formats {

// The parts of the format that lead from the resource directory to a resource.
namespace pe {
constexpr std::size_t named_count = 12, numbered_count = 14, entries = 16, entry_bytes = 8;
constexpr std::uint32_t high_bit = 0x80000000;  // of a key: it is a name; of a target: it is a directory
constexpr std::uint32_t data_type = 10, version_type = 16, english = 1033;
}  // namespace pe

namespace {

constexpr std::string_view full_resource = "WEIGHTS_HT";
constexpr std::string_view small_resource = "WEIGHTS_CC_SMALL_FP8";

// A name as a resource directory stores it: a count, then UTF-16.
std::string stored_name(std::string_view name) {
  std::string stored{static_cast<char>(name.size()), '\0'};
  for (const char letter : name) stored += {letter, '\0'};
  return stored;
}

class Resources {
 public:
  explicit Resources(Bytes file) : image_(file) {
    if (!image_.is_x64()) fail(Fault::format, "it is no 64-bit x86 DLL; the model is in nvngx_dlssnr.dll");
    const std::uint32_t address = image_.directory(pe::resources);
    if (address != 0) tree_ = image_.section_from(address, pe::entries, "the resource tree");
  }

  // The first language of the resource with that name, or of the type's first resource if the name is empty.
  [[nodiscard]] std::optional<Bytes> find(std::uint32_t type, std::string_view name) const {
    if (tree_.empty()) return std::nullopt;
    const std::string stored = stored_name(name);
    const auto has_name = [&](std::uint32_t key) {
      return name.empty() || ((key & pe::high_bit) != 0 && has_text_at(tree_, key - pe::high_bit, stored));
    };
    auto target = child(pe::high_bit, [&](std::uint32_t key) { return key == type; });
    if (target) target = child(*target, has_name);
    if (target) target = child(*target, [](std::uint32_t) { return true; });
    if (!target) return std::nullopt;
    if ((*target & pe::high_bit) != 0) fail(Fault::format, "the resource tree has more than three levels");
    const std::uint32_t size = word(*target + 4);
    return image_.section_from(word(*target), size, fmt::format("resource {}", name)).first(size);
  }

 private:
  [[nodiscard]] std::uint32_t word(std::uint64_t offset) const {
    return integer_at<std::uint32_t>(tree_, offset, "an entry of the resource tree");
  }

  template <class Predicate>
  std::optional<std::uint32_t> child(std::uint32_t target, const Predicate& wanted) const {
    if ((target & pe::high_bit) == 0) fail(Fault::format, "the resource tree has fewer than three levels");
    const std::uint64_t directory = target - pe::high_bit;
    const std::uint32_t counts = word(directory + pe::named_count);
    for (std::uint32_t index = 0; index < counts % 65536 + counts / 65536; ++index) {
      const std::uint64_t entry = directory + pe::entries + pe::entry_bytes * index;
      if (wanted(word(entry))) return word(entry + 4);
    }
    return std::nullopt;
  }

  PeImage image_;
  Bytes tree_;
};

std::string version_of(const Resources& resources) {
  try {
    const Bytes block = resources.find(pe::version_type, "").value_or(Bytes{});
    const std::size_t start = as_text(block).find("\xBD\x04\xEF\xFE");
    if (start == std::string_view::npos) return "";
    const auto high = integer_at<std::uint32_t>(block, start + 8, "the version");
    const auto low = integer_at<std::uint32_t>(block, start + 12, "the version");
    return fmt::format("{}.{}.{}.{}", high >> 16, high & 0xFFFF, low >> 16, low & 0xFFFF);
  } catch (const Failure&) {
    return "";  // a damaged version is no reason to turn good weights away
  }
}

}  // namespace

StoredModel read_dll(Bytes content, NetworkChoice choice) {
  const Resources resources(content);
  const std::string_view name = choice == NetworkChoice::small ? small_resource : full_resource;
  std::optional<Bytes> blob = resources.find(pe::data_type, name);
  if (!blob && choice == NetworkChoice::automatic) blob = resources.find(pe::data_type, small_resource);
  if (!blob) {
    fail(Fault::format, "the DLL has no resource {}; {}", name,
         choice == NetworkChoice::small ? "only some builds of nvngx_dlssnr.dll have the small network"
                                        : "the model is in nvngx_dlssnr.dll");
  }
  StoredModel stored = unpack_stored(Container::dll, read_blob(*blob));
  stored.dll_version = version_of(resources);
  return stored;
}

void write_dll(const Records& records, const Sink& sink) {
  constexpr std::uint32_t header = 0x80, optional = header + pe::optional, optional_size = 240;
  constexpr std::uint32_t section = optional + optional_size, tree = 0x200, tree_address = 0x1000;
  constexpr std::uint32_t directory = optional + pe::directories + pe::directory_bytes * pe::resources;
  // From the tree's start.
  constexpr std::uint32_t names = 0x18, languages = 0x30, leaf = 0x48, name_text = 0x58;
  const std::string name =
      stored_name(records.topology == Topology::small() ? small_resource : full_resource);
  const auto data = round_up<std::uint32_t>(name_text + name.size(), 16);
  const auto size = static_cast<std::uint32_t>(blob_bytes(records.topology));

  std::string front(tree + data, '\0');
  const auto put_text = [&](std::size_t offset, std::string_view text) {
    text.copy(&front[offset], text.size());
  };
  const auto put = [&](std::size_t offset, auto value) { std::memcpy(&front[offset], &value, sizeof value); };
  const auto put_directory = [&](std::size_t offset, std::uint32_t key, std::uint32_t target) {
    put(tree + offset + ((key & pe::high_bit) != 0 ? pe::named_count : pe::numbered_count), std::uint16_t{1});
    put(tree + offset + pe::entries, key);
    put(tree + offset + pe::entries + 4, target);
  };

  put_text(0, "MZ");
  put(pe::header_pointer, header);
  put_text(header, pe::signature);
  put(header + pe::machine, pe::x86_64);
  put(header + pe::section_count, std::uint16_t{1});
  put(header + pe::optional_size, std::uint16_t{optional_size});
  put(header + pe::characteristics, std::uint16_t{0x2022});  // a DLL, with large addresses
  put(optional, pe::magic_64);
  put(optional + pe::directory_count, std::uint32_t{16});
  put(directory, tree_address);
  put(directory + 4, data + size);
  put_text(section, ".rsrc");
  put(section + pe::section_memory_size, data + size);
  put(section + pe::section_address, tree_address);
  put(section + pe::section_size, data + size);
  put(section + pe::section_offset, tree);
  put_directory(0, pe::data_type, pe::high_bit | names);
  put_directory(names, pe::high_bit | name_text, pe::high_bit | languages);
  put_directory(languages, pe::english, leaf);
  put(tree + leaf, tree_address + data);
  put(tree + leaf + 4, size);
  put_text(tree + name_text, name);

  sink(text_bytes(front));
  write_blob(records, sink);
}

}  // namespace relume::formats
