#include "model/formats/built_in.hpp"

#include "model/formats/folder.hpp"

#ifdef _WIN32
#define RELUME_CONSTANTS ".rdata"
#else
#define RELUME_CONSTANTS ".rodata"
#endif

// NOLINTBEGIN(modernize-avoid-c-arrays): the assembler knows their size
#define RELUME_EMBED(name)                                                                               \
  asm(".section " RELUME_CONSTANTS "\n.balign 64\nrelume_" #name ":\n.incbin \"" RELUME_MODELS "/" #name \
      ".safetensors\"\nrelume_" #name "_end:\n.text");                                                   \
  extern "C" const std::byte relume_##name[], relume_##name##_end[]

RELUME_EMBED(clarity);
RELUME_EMBED(light);
// NOLINTEND(modernize-avoid-c-arrays)

namespace relume::formats {

Bytes built_in_content(std::string_view name) {
  if (name == "clarity") return {relume_clarity, relume_clarity_end};
  return name == "light" ? Bytes(relume_light, relume_light_end) : Bytes();
}

Bytes built_in_content_at(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool is_taken = exists(is_directory(path, ignored) ? path / manifest_name : path, ignored);
  return is_taken ? Bytes() : built_in_content(printable_path(path));
}

}  // namespace relume::formats
