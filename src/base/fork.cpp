#include "base/fork.hpp"

#include <omp.h>
#include <pthread.h>

#include <atomic>

#include "base/error.hpp"

namespace relume {
namespace {

std::atomic<int> forks = 0;

#ifndef _WIN32

[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] {
  ++forks;
#ifndef KMP_VERSION_MAJOR  // LLVM's runtime copes by itself, and holds its locks at this point
  // The forking thread would wait for its OpenMP threads for ever. New threads get new ones.
  omp_set_num_threads(1);
#endif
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
