#pragma once

namespace relume {

// A child of fork() inherits objects, but none of the threads that they wait for.
class ProcessMark {
 public:
  ProcessMark();

  [[nodiscard]] bool is_inherited() const;
  void check() const;  // fails if it is

 private:
  int forks_;
};

}  // namespace relume
