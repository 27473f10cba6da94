#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace relume::files {

inline constexpr std::string_view result_mark = ".enhanced";  // photo.png gives photo.enhanced.png

// A path cut at the last run of digits before its extension. Comparing two puts frames in their order.
struct NumberedName {
  explicit NumberedName(const std::filesystem::path& path);

  [[nodiscard]] bool follows(const NumberedName& previous) const;
  friend auto operator<=>(const NumberedName&, const NumberedName&) = default;

  std::string before;
  std::string after;
  std::optional<std::int64_t> number;
};

// A file name with a place for a frame number: shot_####.exr, shot_%04d.exr or shot_%d.exr.
class FramePattern {
 public:
  static std::optional<FramePattern> of(const std::filesystem::path& path);

  [[nodiscard]] std::filesystem::path with(std::int64_t number) const;
  [[nodiscard]] std::optional<std::int64_t> number_in(const std::string& file_name) const;

 private:
  std::filesystem::path folder_;
  std::string before_;
  std::string after_;
  std::size_t digits_ = 0;
};

struct Input {
  std::filesystem::path path;
  NumberedName name;
};

// The files that an argument stands for: itself, a folder's pictures, clips and dumps, or the matches of a
// frame pattern or a glob. A name that exists is never read as a pattern. Fails if nothing matches. A
// folder's other files are named in `notes`.
std::vector<Input> expand(const std::string& argument, std::vector<std::string>& notes);

bool is_dump_name(const std::filesystem::path& path);
bool is_part_of_dump(const std::filesystem::path& path);

}  // namespace relume::files
