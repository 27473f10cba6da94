#include "common/log.hpp"

#include <relume/relume.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/files.hpp"
#include "common/dlssnr_on_amd_lines.hpp"
#include "common/text.hpp"

namespace relume::hosts {
namespace {

constexpr std::uintmax_t largest_log = 4 << 20;
constexpr std::size_t most_remembered = 1000;

#ifdef _WIN32
constexpr const char* line_end = "\r\n";
#else
constexpr const char* line_end = "\n";
#endif

std::string finished_line(std::string_view text) { return printable(without_user_name(text)) + line_end; }

bool is_login_name(const std::string& folder) {
  return std::ranges::any_of(std::initializer_list{"USER", "USERNAME"}, [&](const char* variable) {
    const char* name = std::getenv(variable);
    return name != nullptr && folder == lower_case(name);
  });
}

}  // namespace

std::string without_user_name(std::string_view text) {
  std::string result;
  std::string parent;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t slash = std::min(text.find_first_of("/\\", start), text.size());
    std::string_view part = text.substr(start, slash - start);
    // A path may end in the middle of the line.
    const std::size_t length = std::min({part.find("; "), part.find(": "), part.size()});
    const std::string folder = lower_case(part.substr(0, length));
    if (start > 0 && !folder.empty() && (parent == "home" || parent == "users" || is_login_name(folder))) {
      result += "<user>";
      part.remove_prefix(length);
    }
    result.append(part).append(text.substr(slash, 1));
    parent = length == slash - start ? folder : "";
    start = slash + 1;
  }
  return result;
}

Log::Log(const std::filesystem::path& folder) : file_(folder / "relume.log") {}

Log::~Log() {
  if (capturing_) relume_set_log(nullptr, nullptr);
  if (!held_back_.empty()) append_to_file(file_, held_back_);
}

void Log::banner(const std::filesystem::path& program, const std::filesystem::path& library,
                 const std::filesystem::path& settings_file) {
  std::error_code error;
  std::filesystem::create_directories(file_.parent_path(), error);
  if (std::filesystem::file_size(file_, error) > largest_log && !error) {
    std::filesystem::rename(file_, file_.parent_path() / "relume.old.log", error);
  }
  const std::string text = fmt::format(lines::banner, RELUME_VERSION_TEXT, to_text(program.filename()),
                                       to_text(library.filename()), to_text(library.parent_path()),
                                       to_text(file_), to_text(settings_file));
  const std::scoped_lock lock(mutex_);
  append_to_file(file_, finished_line(text) + held_back_);
  held_back_.clear();
  started_ = true;
}

std::string Log::take_held_back() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(held_back_, {});
}

void Log::capture_library_messages() {
  capturing_ = true;
  relume_set_log([](void* log, relume_log_level,
                    const char* text) { static_cast<Log*>(log)->write(text, Repeats::by_library); },
                 this);
}

void Log::write(const std::string& text, Repeats repeats) {
  const std::scoped_lock lock(mutex_);
  if (repeats != Repeats::freely) {
    const bool is_new = std::find(said_.rbegin(), said_.rend(), text) == said_.rend();
    if (!is_new && repeats == Repeats::never) return;
    if (is_new) said_.push_back(text);
    if (said_.size() > most_remembered) said_.pop_front();
  }
  if (started_) {
    append_to_file(file_, finished_line(text));
  } else {
    held_back_ += finished_line(text);
  }
}

}  // namespace relume::hosts
