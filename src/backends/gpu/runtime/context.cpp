#include "backends/gpu/runtime/context.hpp"

namespace relume::gpu {

Context::Current::Current(const Context& context) noexcept : context_(context) {
  const Driver& driver = context.driver_;
  if (driver.is_cuda()) {
    status_ = driver.cuda.push_context(context.cuda_context_);
    return;
  }
  status_ = driver.hip.get_current_device(&previous_device_);
  if (status_ == abi::success && previous_device_ != context.device_) {
    status_ = driver.hip.set_current_device(context.device_);
  }
}

Context::Current::~Current() {
  if (status_ != abi::success) return;
  const Driver& driver = context_.driver_;
  if (driver.is_cuda()) {
    abi::cuda::Context popped = nullptr;
    driver.cuda.pop_context(&popped);
  } else if (previous_device_ != context_.device_) {
    driver.hip.set_current_device(previous_device_);
  }
}

Context::Context(DeviceInfo info, Bytes image)
    : info_(std::move(info)),
      driver_(system_driver(info_.id.starts_with("cuda") ? Api::cuda : Api::hip)),
      device_(info_.index) {
  if (driver_.is_cuda()) {
    // The primary context, so that an application's own CUDA pointers are valid in our kernels.
    abi::Status status = driver_.cuda.get_device(&device_, info_.index);
    if (status == abi::success) status = driver_.cuda.retain_context(&cuda_context_, device_);
    if (status != abi::success) report(status, "open the device");
  }
  if (const abi::Status status = attempt(driver_.load_module, &module_, image.data())) {
    release();
    report(status,
           fmt::format("load the kernels for {} with driver {}", info_.architecture, info_.driver_version));
  }
}

Context::~Context() {
  attempt(driver_.unload_module, module_);
  release();
}

void Context::release() noexcept {
  if (driver_.is_cuda()) driver_.cuda.release_context(device_);
}

void Context::report(abi::Status status, std::string_view action) const {
  fail(status == abi::out_of_memory ? Fault::out_of_memory : Fault::device, "{}: cannot {}: {}", info_.id,
       action, driver_.describe(status));
}

Kernel Context::find_kernel(std::string_view name, int dynamic_shared_bytes) {
  const std::scoped_lock lock(kernels_mutex_);
  auto entry = kernels_.find(name);
  if (entry == kernels_.end()) {
    const std::string symbol(name);
    void* function = nullptr;
    call("find the kernel " + symbol, driver_.get_function, &function, module_, symbol.c_str());
    entry = kernels_.emplace(symbol, LoadedKernel{function, 0}).first;
  }
  LoadedKernel& kernel = entry->second;
  if (driver_.is_cuda() && dynamic_shared_bytes > kernel.allowed_shared_bytes) {
    call(fmt::format("give {} bytes of shared memory to {}", dynamic_shared_bytes, name),
         driver_.cuda.set_function_attribute, kernel.function, abi::cuda::largest_dynamic_shared_bytes,
         dynamic_shared_bytes);
    kernel.allowed_shared_bytes = dynamic_shared_bytes;
  }
  return {kernel.function, entry->first.c_str(), dynamic_shared_bytes};
}

}  // namespace relume::gpu
