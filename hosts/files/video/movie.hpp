#pragma once

#include "files/tasks.hpp"
#include "files/video/writer.hpp"

namespace relume::files {

// A video made of the results of pictures.
class Movie {
 public:
  // All tasks with an output have the same one. Refuses, as Encoding does.
  Movie(std::span<const Task> tasks, const EnhanceOptions& options);

  void add(const Picture& result);
  void commit() { writer_.commit(); }

 private:
  View view_;
  Footage footage_;
  VideoWriter writer_;
  std::int64_t frames_ = 0;
};

}  // namespace relume::files
