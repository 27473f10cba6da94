// The INI reader and writer, and both vocabularies of settings.

#include <algorithm>
#include <cstdlib>

#include "common/dlssnr_on_amd_settings.hpp"
#include "common/ini.hpp"
#include "fuzz/target.hpp"

bool accepts(relume::Bytes input) {
  using namespace relume::hosts;
  const std::string_view text(reinterpret_cast<const char*>(input.data()), input.size());
  IniDocument document(text);
  if (!text.starts_with(document.bytes()) || document.bytes().size() + 1 < text.size()) std::abort();

  Settings settings, theirs;
  for (const IniDocument::Entry& entry : document.entries("relume")) {
    assign(settings, entry.name, entry.value);
    assign_dlssnr_on_amd(theirs, entry.name, entry.value);
  }

  // Whatever stands in the file, a saved setting is read back.
  document.set("relume", "Intensity", "0.625");
  const auto is_saved = [](const IniDocument::Entry& entry) { return entry.value == "0.625"; };
  if (std::ranges::none_of(IniDocument(document.bytes()).entries("relume"), is_saved)) std::abort();
  return !differences({}, settings).empty() || !differences({}, theirs).empty();
}
