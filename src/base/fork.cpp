#include "base/fork.hpp"

#include <omp.h>
#include <pthread.h>

#include <atomic>

#include "base/error.hpp"

namespace relume {
namespace {

std::atomic<int> forks = 0;

#ifndef _WIN32
// The forking thread would wait for its OpenMP threads for ever. New threads get new ones.
[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] {
  ++forks;
  omp_set_num_threads(1);
});
#endif

}  // namespace

ProcessMark::ProcessMark() : forks_(forks) {}

bool ProcessMark::is_inherited() const { return forks_ != forks; }

void ProcessMark::check() const {
  if (is_inherited())
    fail(Fault::unsupported, "this handle was made before a fork(); open a new device in the child");
}

}  // namespace relume
