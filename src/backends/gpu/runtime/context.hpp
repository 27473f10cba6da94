#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include "backends/gpu/runtime/deferred_frees.hpp"
#include "backends/gpu/runtime/driver.hpp"
#include "backends/gpu/runtime/gpu.hpp"

namespace relume::gpu {

// One GPU with one code object loaded. Everything that the driver hands out shares ownership of it.
class Context : public std::enable_shared_from_this<Context> {
 public:
  // Makes the GPU current on this thread, and then puts back what the application had.
  class Current {
   public:
    explicit Current(const Context& context) noexcept;
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

    [[nodiscard]] abi::Status status() const { return status_; }

   private:
    const Context& context_;
    int previous_device_ = 0;
    abi::Status status_;
  };

  Context(DeviceInfo info, Bytes image);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] const Driver& driver() const { return driver_; }
  [[nodiscard]] const DeviceInfo& info() const { return info_; }

  // Calls the driver with this GPU current.
  template <class... Parameters>
  abi::Status attempt(abi::Status (*function)(Parameters...),
                      std::type_identity_t<Parameters>... arguments) const {
    const Current current(*this);
    return current.status() == abi::success ? function(arguments...) : current.status();
  }

  // The same, but fails with "hip:0: cannot ACTION: reason".
  template <class... Parameters>
  void call(std::string_view action, abi::Status (*function)(Parameters...),
            std::type_identity_t<Parameters>... arguments) const {
    if (const abi::Status status = attempt(function, arguments...)) report(status, action);
  }
  [[noreturn]] void report(abi::Status status, std::string_view action) const;

  // Gives a handle to an owner, which has `destroy` called once the queues are done with it.
  template <class Object>
  std::shared_ptr<Object> own(Object* handle, abi::Status (*destroy)(Object*)) {
    return {handle, [self = shared_from_this(), destroy](Object* finished) {
              self->frees_.add(
                  [context = self.get(), destroy, finished] { context->attempt(destroy, finished); });
            }};
  }
  [[nodiscard]] DeferredFrees& frees() { return frees_; }

  [[nodiscard]] Kernel find_kernel(std::string_view name, int dynamic_shared_bytes);

 private:
  struct LoadedKernel {
    void* function;
    int allowed_shared_bytes;
  };

  void release() noexcept;

  DeviceInfo info_;
  const Driver& driver_;
  int device_;
  abi::cuda::Context cuda_context_ = nullptr;
  abi::Module module_ = nullptr;
  DeferredFrees frees_{[this] { attempt(driver_.synchronize_device); }};
  std::mutex kernels_mutex_;
  std::map<std::string, LoadedKernel, std::less<>> kernels_;
};

}  // namespace relume::gpu
