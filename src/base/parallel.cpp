#include "base/parallel.hpp"

#include <exception>

namespace relume {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t index = 0; index < count; ++index) {
    try {
      task(index);
    } catch (...) {  // no exception may leave a parallel loop
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace relume
