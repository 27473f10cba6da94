#include "setup/record.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "common/ini.hpp"
#include "common/proxy_kind.hpp"
#include "common/text.hpp"

namespace relume::setup {
namespace {

constexpr const char* version_key = "RecordVersion";
constexpr const char* version = "1";
constexpr std::size_t largest_record_bytes = 1 << 16;

}  // namespace

Record::Record(const std::filesystem::path& file) {
  const MappedFile mapped(file);
  const Bytes bytes = mapped.bytes().first(std::min(mapped.bytes().size(), largest_record_bytes));
  std::string found_version;
  for (const auto& entry :
       hosts::IniDocument({reinterpret_cast<const char*>(bytes.data()), bytes.size()}).entries("files")) {
    if (entry.name == version_key) {
      found_version = entry.value;
    } else if (!entry.is_elsewhere && !entry.name.empty()) {
      add(entry.name, entry.value);
    }
  }
  if (!found_version.empty() && found_version != version) {
    fail(Fault::format, "{}: it is a record of version {}, and this relume reads version {}",
         printable_path(file), printable(found_version), version);
  }
}

void Record::save(const std::filesystem::path& file) const {
  std::string text = fmt::format(
      "; What relume {} wrote here, with SHA-256 hashes. `relume uninstall` removes these files.\r\n"
      "{} = {}\r\n\r\n[files]\r\n",
      RELUME_VERSION_TEXT, version_key, version);
  for (const auto& [name, hash] : files_) text += fmt::format("{} = {}\r\n", name, hash);
  write_file(file, std::as_bytes(std::span(text)));
}

void Record::forget(const std::string& name) {
  std::erase_if(files_, [&](const auto& entry) { return entry.first == name; });
}

bool Record::lists(const std::string& name) const {
  return std::ranges::any_of(files_, [&](const auto& entry) { return entry.first == name; });
}

bool Record::owns(const std::filesystem::path& file) const {
  const std::string name = hosts::lower_case(hosts::to_text(file.filename()));
  std::error_code ignored;
  if (!is_regular_file(symlink_status(file, ignored))) return false;
  if (files_.contains({name, any_content})) return true;
  const MappedFile content(file);
  return files_.contains({name, sha256(content.bytes())}) ||
         hosts::proxy_kind(content.bytes()) == hosts::ProxyKind::relume;
}

}  // namespace relume::setup
