#pragma once

#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <utility>

namespace relume::setup {

inline constexpr std::array<const char*, 3> proxy_names{"version.dll", "winmm.dll", "dxgi.dll"};
inline constexpr const char* record_name = "relume-install.txt";
inline constexpr const char* settings_name = "relume.ini";
inline constexpr const char* log_name = "relume.log";

// What set-up has written into a folder. A file is ours while its content has a hash that is recorded here.
// The proxy is also known by its content, so it is never lost with the record.
class Record {
 public:
  static constexpr const char* any_content = "any";

  Record() = default;
  // Fails with Fault::format if it is of a later version. Of a damaged one, it takes what is left.
  explicit Record(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;

  void add(const std::string& name, const std::string& hash) { files_.emplace(name, hash); }
  void forget(const std::string& name);
  [[nodiscard]] bool lists(const std::string& name) const;
  [[nodiscard]] bool owns(const std::filesystem::path& file) const;

 private:
  std::set<std::pair<std::string, std::string>> files_;  // during an update, a name has two hashes
};

}  // namespace relume::setup
