#include "files/names.hpp"

#include <fmt/ranges.h>

#include <cctype>
#include <charconv>
#include <set>

#include "base/utf8.hpp"
#include "files/picture_file.hpp"
#include "files/system.hpp"
#include "files/video/clip.hpp"

namespace relume::files {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view digits = "0123456789";

std::optional<std::int64_t> number_from(std::string_view text) {
  std::int64_t number = 0;
  if (text.empty() || text.size() > 18 || text.find_first_not_of(digits) != text.npos) return std::nullopt;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Hidden files are left out, macOS's "._" twins among them.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
    std::error_code ignored;
    const fs::path name = entry.path().filename();
    if (!name.string().starts_with('.') && !entry.is_directory(ignored)) files.push_back(folder / name);
  }
  if (error) fail(Fault::file, "{}: cannot read: {}", printable_path(folder), error.message());
  return files;
}

bool is_result(const fs::path& path) { return path.stem().string().ends_with(result_mark); }

}  // namespace

NumberedName::NumberedName(const fs::path& path) : before(path.string()) {
  const std::string stem = path.stem().string();
  const std::size_t last = stem.find_last_of(digits);
  if (last == stem.npos) return;
  const std::size_t first = stem.find_last_not_of(digits, last) + 1;
  number = number_from(stem.substr(first, last + 1 - first));
  if (!number) return;
  before = (path.parent_path() / utf8_path(stem.substr(0, first))).string();
  after = stem.substr(last + 1) + path.extension().string();
}

bool NumberedName::follows(const NumberedName& previous) const {
  return previous.number && number == *previous.number + 1 && before == previous.before &&
         after == previous.after;
}

std::optional<FramePattern> FramePattern::of(const fs::path& path) {
  const std::string name = path.filename().string();
  FramePattern pattern;
  std::size_t first = name.find("##");
  std::size_t end = 0;
  if (first != name.npos) {
    end = std::min(name.find_first_not_of('#', first), name.size());
    pattern.digits_ = end - first;
  } else {
    first = name.rfind('%');
    end = first == name.npos ? first : name.find_first_not_of(digits, first + 1);
    // "100%done" is no pattern.
    if (end == name.npos || end > first + 3 || name[end] != 'd') return std::nullopt;
    if (std::isalpha(static_cast<unsigned char>(name[++end])) != 0) return std::nullopt;
    pattern.digits_ = number_from(name.substr(first + 1, end - first - 2)).value_or(1);
  }
  pattern.folder_ = path.parent_path();
  pattern.before_ = name.substr(0, first);
  pattern.after_ = name.substr(end);
  return pattern;
}

fs::path FramePattern::with(std::int64_t number) const {
  return folder_ / utf8_path(fmt::format("{}{:0{}}{}", before_, number, digits_, after_));
}

std::optional<std::int64_t> FramePattern::number_in(const std::string& file_name) const {
  const std::size_t fixed = before_.size() + after_.size();
  if (file_name.size() <= fixed) return std::nullopt;
  const auto number = number_from(file_name.substr(before_.size(), file_name.size() - fixed));
  return number && with(*number).filename().string() == file_name ? number : std::nullopt;
}

bool is_dump_name(const fs::path& path) {
  return path.filename().string().starts_with("dlssnr_meta") && path.extension() == ".json";
}

bool is_part_of_dump(const fs::path& path) {
  return path.filename().string().starts_with("dlssnr_") && path.extension() == ".raw";
}

std::vector<Input> expand(const std::string& argument, std::vector<std::string>& notes) {
  std::vector<Input> inputs;
  const auto add = [&](const fs::path& path) { inputs.push_back({path, NumberedName(path)}); };
  const fs::path named = utf8_path(argument);
  std::error_code ignored;
  const bool exists = fs::exists(fs::symlink_status(named, ignored));

  if (fs::is_directory(named, ignored)) {
    std::set<std::string> others;
    for (const fs::path& path : files_in(named)) {
      if (is_result(path)) continue;
      if (format_of_name(path) != nullptr || has_video_name(path) || is_dump_name(path)) {
        add(path);
      } else if (!is_part_of_dump(path)) {
        others.insert(path.filename().string());
      }
    }
    if (!others.empty())
      notes.push_back(fmt::format("{}: passing over {}", argument, fmt::join(others, ", ")));
    if (inputs.empty())
      fail(Fault::file, "{}: the folder has no pictures or clips to enhance", printable(argument));
  } else if (const auto pattern = FramePattern::of(named); pattern && !exists) {
    for (const fs::path& path : files_in(named.parent_path())) {
      const auto number = pattern->number_in(path.filename().string());
      if (!number) continue;
      // In shot_0001_v2.exr the frame number is not the last one, so the pattern names the sequence.
      inputs.push_back({path, NumberedName(pattern->with(0))});
      inputs.back().name.number = number;
    }
  } else if (!exists && argument.find_first_of("*?[") != argument.npos) {
    for (const fs::path& path : matches_of_glob(argument)) {
      if (!is_result(path) && !fs::is_directory(path, ignored)) add(path);
    }
  } else {
    add(named);
  }
  if (inputs.empty()) fail(Fault::file, "{}: no file matches", printable(argument));
  return inputs;
}

}  // namespace relume::files
