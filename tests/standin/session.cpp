#include "standin/session.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "backends/gpu/runtime/code_object.hpp"
#include "base/error.hpp"
#include "base/library.hpp"
#include "support/environment.hpp"

namespace relume::test {

bool StandIn::can_play(const std::string& architecture) {
  return gpu::find_code_object(gpu::embedded_code_objects(), architecture) != nullptr;
}

StandIn::StandIn(const std::string& architectures) {
  // Once it is loaded, the loader gives this library to whoever asks for its name.
  std::string reason;
  const auto library = Library::open(build_folder() / "standin" / "libamdhip64.so.7", reason);
  if (!library) fail(Fault::file, "{}", reason);
  counters_ = reinterpret_cast<const standin::Counters* (*)()>(library->find("hip_standin_counters"))();
  setenv("HIP_STANDIN_ARCH", architectures.c_str(), 1);
}

StandIn::~StandIn() {
  for (const char* name :
       {"HIP_STANDIN_ARCH", "HIP_STANDIN_FAULT", "HIP_STANDIN_SLOW", "HIP_STANDIN_WAVE_ORDER"}) {
    unsetenv(name);
  }
}

void StandIn::play_fault(const std::string& fault) const { setenv("HIP_STANDIN_FAULT", fault.c_str(), 1); }

void StandIn::slow_down(const std::string& kernel_and_milliseconds) const {
  setenv("HIP_STANDIN_SLOW", kernel_and_milliseconds.c_str(), 1);
}

void StandIn::order_waves(const std::string& order) const {
  setenv("HIP_STANDIN_WAVE_ORDER", order.c_str(), 1);
}

SharedFile::SharedFile(std::size_t bytes) : descriptor_(memfd_create("shared", MFD_CLOEXEC)), bytes_(bytes) {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail(Fault::file, "cannot make a memory file");
  address_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
}

SharedFile::~SharedFile() {
  munmap(address_, bytes_);
  close(descriptor_);
}

}  // namespace relume::test
