#pragma once

#include <map>
#include <set>

#include "files/system.hpp"

namespace relume::files {

// Knows every file that a job reads, under any name or link, and lets no result replace one or another
// result. Tell it all that is read first.
class Guard {
 public:
  void reads(const std::filesystem::path& file);
  void reads_model(const std::filesystem::path& file_or_folder);
  void reads_dumps_beside(const std::filesystem::path& meta_file);

  // Fails if `output` may not be written. Otherwise it clears away what killed jobs left in its folder.
  void writes(const std::filesystem::path& output, const std::filesystem::path& input);

 private:
  void reads_folder(const std::filesystem::path& folder, bool (*wanted)(const std::filesystem::path&));

  std::set<FileIdentity> read_;
  std::set<std::filesystem::path> dump_folders_;
  std::set<std::filesystem::path> output_folders_;
  std::map<std::filesystem::path, std::filesystem::path> inputs_by_output_;
};

}  // namespace relume::files
