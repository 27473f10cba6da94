#include "backends/gpu/runtime/stream_queue.hpp"

#include <thread>

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/runtime/interop.hpp"

namespace relume::gpu {
namespace {

class StreamEvent final : public Timestamp {
 public:
  explicit StreamEvent(std::shared_ptr<Context> context) : context_(std::move(context)) {
    context_->call("create an event", context_->driver().create_event, &handle_, 0);
  }
  StreamEvent(const StreamEvent&) = delete;
  StreamEvent& operator=(const StreamEvent&) = delete;
  // The driver keeps a pending event alive by itself, so there is nothing to wait for.
  ~StreamEvent() override { context_->attempt(context_->driver().destroy_event, handle_); }

  [[nodiscard]] abi::Event handle() const { return handle_; }

  [[nodiscard]] double milliseconds_since(const Timestamp& earlier) const override {
    float milliseconds = 0;
    context_->call("read a time", context_->driver().time_between, &milliseconds,
                   static_cast<const StreamEvent&>(earlier).handle_, handle_);
    return std::max(milliseconds, 0.0F);  // HIP on Windows can report less
  }

 private:
  std::shared_ptr<Context> context_;
  abi::Event handle_ = nullptr;
};

class StreamQueue final : public GpuQueue {
 public:
  StreamQueue(std::shared_ptr<Context> context, Family family)
      : context_(std::move(context)), driver_(context_->driver()), family_(family) {
    abi::Stream created = nullptr;
    context_->call("create a stream", driver_.create_stream, &created, abi::non_blocking_stream);
    stream_ = context_->own(created, driver_.destroy_stream);
    abi::Event event = nullptr;
    context_->call("create an event", driver_.create_event, &event, abi::sleeping_untimed_event);
    finished_ = context_->own(event, driver_.destroy_event);
  }
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;
  ~StreamQueue() override {
    if (activity_ != Activity::idle) wait_until_idle();
  }

  // From now on, commands go to a stream that is not ours.
  void borrow(abi::Stream stream) { stream_ = {std::shared_ptr<void>(), stream}; }

  // For a command, which makes the queue at least that busy.
  abi::Stream stream(Activity activity = Activity::working) {
    if (activity > activity_) context_->frees().queue_changes(std::exchange(activity_, activity), activity);
    return stream_.get();
  }
  void rest() { context_->frees().queue_changes(std::exchange(activity_, Activity::idle), Activity::idle); }

  void upload(void* device, const void* host, std::size_t bytes) override {
    if (bytes != 0) context_->call("upload", driver_.upload, device, host, bytes, stream());
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    if (bytes != 0) context_->call("download", driver_.download, host, device, bytes, stream());
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes != 0) context_->call("copy", driver_.copy, to, from, bytes, stream());
  }
  void fill(void* device, std::uint8_t value, std::size_t bytes) override {
    if (bytes != 0) context_->call("fill memory", driver_.fill, device, value, bytes, stream());
  }

  abi::Status try_launch(const Launch& launch) {
    if (launch.groups.area() == 0) return abi::success;
    return driver_.is_cuda() ? launch_on_cuda(launch) : launch_on_hip(launch);
  }
  void launch(const Launch& launch) override {
    if (const abi::Status status = try_launch(launch)) {
      context_->report(status, fmt::format("launch {}", launch.kernel.name));
    }
  }
  void launch(const Graph& graph) override;

  void set_flag(std::uint32_t* flag, std::uint32_t value) override {
    launch_one_thread(SetFlagArguments{flag, value});
    submit();
  }
  void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                 std::uint32_t* timed_out) override {
    stream(Activity::blocking);
    const auto milliseconds = std::clamp<std::int64_t>(limit.count(), 0, UINT32_MAX);
    launch_one_thread(WaitFlagArguments{flag, timed_out, value, static_cast<std::uint32_t>(milliseconds)});
  }

  void wait(Semaphore& semaphore, std::uint64_t value) override {
    stream(Activity::blocking);
    enqueue_semaphore("wait for a semaphore", driver_.wait_semaphores, semaphore, value);
  }
  void signal(Semaphore& semaphore, std::uint64_t value) override {
    enqueue_semaphore("signal a semaphore", driver_.signal_semaphores, semaphore, value);
    submit();
  }

  void timestamp(Timestamp& timestamp) override {
    context_->call("take the time", driver_.record_event, static_cast<StreamEvent&>(timestamp).handle(),
                   stream());
  }

  void finish() override {
    if (const abi::Status status = wait_until_idle()) context_->report(status, "finish its work");
  }

 private:
  // Waiting for the stream itself would keep a core spinning, which a game has better use for.
  abi::Status wait_until_idle() {
    abi::Status status = context_->attempt(driver_.record_event, finished_.get(), stream_.get());
    if (status == abi::success) status = sleep_until_finished();
    rest();
    return status;
  }

  // HIP spins in its own wait, whatever the event's flags. Windows cannot sleep for so short a time.
  abi::Status sleep_until_finished() {
#ifndef _WIN32
    while (!driver_.is_cuda() && context_->attempt(driver_.query_event, finished_.get()) == abi::not_ready) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
#endif
    return context_->attempt(driver_.synchronize_event, finished_.get());
  }

  // Windows drivers hold work back until a batch is full or somebody asks about it.
  void submit() {
    const abi::Status status = context_->attempt(driver_.query_stream, stream());
    if (status != abi::success && status != abi::not_ready) context_->report(status, "finish its work");
  }

  abi::Status launch_on_cuda(const Launch& launch) {
    abi::cuda::LaunchAttribute attributes[2];
    unsigned count = 0;
    if (launch.starts_early) attributes[count++] = {abi::cuda::programmatic_stream_serialization, {1}};
    if (launch.paired) attributes[count++] = {abi::cuda::cluster_dimension, {1, 2, 1}};
    const abi::cuda::LaunchConfiguration configuration{
        .groups = {static_cast<unsigned>(launch.groups.width), static_cast<unsigned>(launch.groups.height),
                   1},
        .threads = {static_cast<unsigned>(launch.threads), 1, 1},
        .shared_bytes = static_cast<unsigned>(launch.kernel.dynamic_shared_bytes),
        .stream = stream(),
        .attributes = attributes,
        .attribute_count = count};
    void* arguments[] = {const_cast<void*>(launch.arguments)};
    return context_->attempt(driver_.cuda.launch, &configuration, launch.kernel.function, arguments, nullptr);
  }

  abi::Status launch_on_hip(const Launch& launch) {
    std::size_t bytes = launch.argument_bytes;
    void* extras[] = {reinterpret_cast<void*>(abi::hip::argument_buffer), const_cast<void*>(launch.arguments),
                      reinterpret_cast<void*>(abi::hip::argument_bytes), &bytes,
                      reinterpret_cast<void*>(abi::hip::end_of_extras)};
    return context_->attempt(driver_.hip.launch, launch.kernel.function, launch.groups.width,
                             launch.groups.height, 1, launch.threads, 1, 1,
                             launch.kernel.dynamic_shared_bytes, stream(), nullptr, extras);
  }

  template <class Arguments>
  void launch_one_thread(const Arguments& arguments) {
    launch({context_->find_kernel(Arguments::kernel, 0), {1, 1}, 1, &arguments, sizeof arguments});
  }

  void run_stage(const StageCall& call) override {
    StageArguments<std::byte[largest_stage_bytes]> arguments{call.extent};
    if (call.bytes > sizeof arguments.stage) {
      fail(Fault::invalid_argument, "the stage {} has too many arguments", call.kernel);
    }
    std::memcpy(arguments.stage, call.stage, call.bytes);
    const Size groups{divide_up(call.extent.width, stage_group_width),
                      divide_up(call.extent.height, stage_group_height)};
    launch({context_->find_kernel(call.kernel, 0), groups, stage_group_width * stage_group_height, &arguments,
            round_up(sizeof arguments.extent + call.bytes, alignof(decltype(arguments))),
            family_ == Family::hopper});
  }

  void enqueue_semaphore(std::string_view action, decltype(Driver::wait_semaphores) function,
                         Semaphore& semaphore, std::uint64_t value) {
    const abi::ImportedSemaphore handle = static_cast<ImportedSemaphore&>(semaphore).handle.get();
    const abi::SemaphoreParameters parameters{.value = value};
    context_->call(action, function, &handle, &parameters, 1, stream());
  }

  std::shared_ptr<Context> context_;
  const Driver& driver_;
  Family family_;
  std::shared_ptr<abi::OpaqueStream> stream_;
  std::shared_ptr<abi::OpaqueEvent> finished_;
  Activity activity_ = Activity::idle;
};

class CallersStream final : public CallersCommands {
 public:
  CallersStream(std::shared_ptr<Context> context, Family family) : queue_(std::move(context), family) {
    queue_.borrow(nullptr);
  }

  Commands& begin(void* stream) override {
    queue_.borrow(static_cast<abi::Stream>(stream));
    return queue_;
  }
  void end() override { queue_.rest(); }

 private:
  StreamQueue queue_;
};

class CudaGraph final : public Graph {
 public:
  CudaGraph(const std::shared_ptr<Context>& context, Family family, std::span<const Launch> launches)
      : context_(*context), cuda_(context->driver().cuda), queue_(context, family) {
    abi::cuda::ExecutableGraph executable = nullptr;
    context_.call("build a graph", cuda_.instantiate_graph, &executable, capture(launches).get(), 0);
    executable_ = context_.own(executable, cuda_.destroy_executable_graph);
    // Otherwise the first frame would pay for it.
    context_.call("upload a graph", cuda_.upload_graph, executable, queue_.stream());
    queue_.finish();
  }

  [[nodiscard]] abi::cuda::ExecutableGraph handle() const { return executable_.get(); }

  bool update(std::span<const Launch> launches) override {
    abi::cuda::UpdateResult result{};
    return context_.attempt(cuda_.update_graph, handle(), capture(launches).get(), &result) == abi::success;
  }

 private:
  // Nothing runs on the graph's own stream meanwhile.
  std::shared_ptr<abi::cuda::OpaqueGraph> capture(std::span<const Launch> launches) {
    const abi::Stream stream = queue_.stream(Activity::blocking);
    abi::Status status = context_.attempt(cuda_.begin_capture, stream, abi::cuda::capture_on_this_thread);
    abi::cuda::Graph graph = nullptr;
    if (status == abi::success) {
      for (const Launch& launch : launches) {
        if (status == abi::success) status = queue_.try_launch(launch);
      }
      const abi::Status ended = context_.attempt(cuda_.end_capture, stream, &graph);
      if (status == abi::success) status = ended;
    }
    queue_.rest();
    std::shared_ptr<abi::cuda::OpaqueGraph> owner(graph, [this](abi::cuda::Graph finished) {
      if (finished != nullptr) context_.attempt(cuda_.destroy_graph, finished);
    });
    if (status != abi::success) context_.report(status, "record launches");
    return owner;
  }

  Context& context_;
  const abi::CudaCalls& cuda_;
  StreamQueue queue_;
  std::shared_ptr<abi::cuda::OpaqueExecutableGraph> executable_;
};

void StreamQueue::launch(const Graph& graph) {
  context_->call("launch a graph", driver_.cuda.launch_graph, static_cast<const CudaGraph&>(graph).handle(),
                 stream());
}

}  // namespace

std::unique_ptr<Timestamp> make_stream_timestamp(std::shared_ptr<Context> context) {
  return std::make_unique<StreamEvent>(std::move(context));
}

std::unique_ptr<Graph> make_cuda_graph(const std::shared_ptr<Context>& context, Family family,
                                       std::span<const Launch> launches) {
  return std::make_unique<CudaGraph>(context, family, launches);
}

std::unique_ptr<CallersCommands> make_callers_stream(std::shared_ptr<Context> context, Family family) {
  return std::make_unique<CallersStream>(std::move(context), family);
}

std::unique_ptr<GpuQueue> make_stream_queue(std::shared_ptr<Context> context, Family family) {
  return std::make_unique<StreamQueue>(std::move(context), family);
}

}  // namespace relume::gpu
