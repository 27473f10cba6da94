#include "files/guard.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "files/names.hpp"

namespace relume::files {

namespace fs = std::filesystem;

void Guard::reads(const fs::path& file) {
  if (const FileIdentity identity = identity_of(file)) read_.insert(identity);
}

void Guard::reads_folder(const fs::path& folder, bool (*wanted)(const fs::path&)) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (wanted(entry.path())) reads(entry.path());
  }
}

void Guard::reads_model(const fs::path& file_or_folder) {
  reads(file_or_folder);
  reads_folder(file_or_folder, [](const fs::path&) { return true; });
}

void Guard::reads_dumps_beside(const fs::path& meta_file) {
  const fs::path folder = fs::absolute(meta_file).parent_path();
  if (dump_folders_.insert(folder).second) reads_folder(folder, is_part_of_dump);
}

void Guard::writes(const fs::path& output, const fs::path& input) {
  if (read_.contains(identity_of(output))) {
    fail(Fault::file, "{}: will not write over an input; choose another name with -o",
         printable_path(output));
  }
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(output), error);
  if (error) resolved = output;
  if (const auto [first, fresh] = inputs_by_output_.emplace(resolved, input); !fresh) {
    fail(Fault::file, "{}: its result, {}, would replace that of {}", printable_path(input),
         printable_path(output), printable_path(first->second));
  }
  if (output_folders_.insert(resolved.parent_path()).second) remove_abandoned_files(resolved.parent_path());
}

}  // namespace relume::files
