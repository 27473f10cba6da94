#include "backends/gpu/runtime/open.hpp"

#include <algorithm>
#include <atomic>

#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/runtime/interop.hpp"
#include "backends/gpu/runtime/stream_queue.hpp"
#include "frame/stages.hpp"

namespace relume::gpu {
namespace {

class DriverGpu final : public Gpu, public std::enable_shared_from_this<DriverGpu> {
 public:
  DriverGpu(const DeviceInfo& info, const CodeObject& code, LoadWeights load_weights)
      : context_(std::make_shared<Context>(info, code.image)),
        family_(code.family),
        load_weights_(std::move(load_weights)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return context_->info(); }
  [[nodiscard]] Family family() const override { return family_; }

  std::vector<Kernel> find_kernels(std::span<const KernelForm> forms) override {
    std::vector<Kernel> kernels;
    for (const KernelForm& form : forms)
      kernels.push_back(context_->find_kernel(form.name, form.dynamic_shared_bytes));
    return kernels;
  }

  std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) override {
    return driver().is_cuda() ? make_cuda_graph(context_, family_, launches) : nullptr;
  }

  Memory allocate(std::size_t bytes) override {
    context_->frees().make_room();
    void* address = nullptr;
    context_->call(fmt::format("allocate {} MiB", mebibytes(bytes)), driver().allocate, &address,
                   std::max<std::size_t>(bytes, 1));
    auto owner = context_->own(address, driver().free);
    allocated_ += bytes;
    return {static_cast<std::byte*>(address),
            [self = shared_from_this(), owner = std::move(owner), bytes](std::byte*) mutable {
              owner.reset();
              self->allocated_ -= bytes;
            }};
  }

  Memory allocate_staging(std::size_t bytes) override {
    void* address = nullptr;
    context_->call(fmt::format("pin {} MiB of host memory", mebibytes(bytes)), driver().allocate_host,
                   &address, std::max<std::size_t>(bytes, 1), abi::portable_mapped_host_memory);
    return std::static_pointer_cast<std::byte>(context_->own(address, driver().free_host));
  }

  [[nodiscard]] std::size_t allocated_bytes() const override { return allocated_; }

  Memory import_memory(const ExternalMemory& memory) override {
    return gpu::import_memory(*context_, memory);
  }
  std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType type, std::intptr_t handle) override {
    return gpu::import_semaphore(*context_, type, handle);
  }

  std::unique_ptr<Queue> make_queue() override { return make_stream_queue(context_, family_); }
  std::unique_ptr<CallersCommands> make_callers_commands() override {
    return make_callers_stream(context_, family_);
  }
  std::unique_ptr<Timestamp> make_timestamp() override { return make_stream_timestamp(context_); }
  std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) override {
    return load_weights_(shared_from_this(), *model);
  }

 private:
  static std::size_t mebibytes(std::size_t bytes) { return divide_up(bytes, std::size_t{1} << 20); }
  [[nodiscard]] const Driver& driver() const { return context_->driver(); }

  std::shared_ptr<Context> context_;
  Family family_;
  LoadWeights load_weights_;
  std::atomic<std::size_t> allocated_ = 0;
};

// Drivers load a kernel when it is first asked for, which must not be in the middle of a frame.
void load_frame_kernels(Gpu& gpu) {
#define RELUME_FORM_OF(Stage, name) {#name},
  const KernelForm forms[] = {
      {SetFlagArguments::kernel}, {WaitFlagArguments::kernel}, RELUME_FRAME_STAGES(RELUME_FORM_OF)};
#undef RELUME_FORM_OF
  static_cast<void>(gpu.find_kernels(forms));
}

// A driver may accept a code object and yet not run it. That is better found now than in a frame.
void try_one_kernel(Gpu& gpu) {
  constexpr std::uint32_t sent = 0x600DF00D;
  std::uint32_t received = 0;
  const Memory word = gpu.allocate(sizeof sent);
  const auto queue = gpu.make_queue();
  queue->fill(word.get(), 0, sizeof sent);
  queue->set_flag(reinterpret_cast<std::uint32_t*>(word.get()), sent);
  queue->download(&received, word.get(), sizeof received);
  queue->finish();
  if (received != sent) {
    fail(Fault::device, "{}: a kernel for {} was launched but did not run", gpu.info().id,
         gpu.info().architecture);
  }
}

}  // namespace

std::shared_ptr<Gpu> open_gpu(const DeviceInfo& info, LoadWeights load_weights) {
  const CodeObject* code = find_code_object(embedded_code_objects(), info.architecture);
  if (code == nullptr || !info.unusable.empty()) {
    fail(Fault::unsupported, "{} ({}): {}", info.id, info.name, info.unusable);
  }
  return open_gpu(info, *code, std::move(load_weights));
}

std::shared_ptr<Gpu> open_gpu(const DeviceInfo& info, const CodeObject& code, LoadWeights load_weights) {
  auto gpu = std::make_shared<DriverGpu>(info, code, std::move(load_weights));
  load_frame_kernels(*gpu);
  try_one_kernel(*gpu);
  return gpu;
}

}  // namespace relume::gpu
