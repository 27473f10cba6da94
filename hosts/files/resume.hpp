#pragma once

#include "files/tasks.hpp"

// Which results `--resume` may keep.
namespace relume::files {

// "relume:" and a digest of the model and of every option that changes a result. Each result stores it as
// plain text, in whatever place its format has for that.
std::string job_mark(const EnhanceOptions& options, bool of_video);

// Whether `output` is whole, bears the task's mark, and is no older than the files it is made from.
bool is_done(const Task& task, const std::filesystem::path& output);

}  // namespace relume::files
