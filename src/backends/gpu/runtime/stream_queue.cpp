#include "backends/gpu/runtime/stream_queue.hpp"

#include <algorithm>
#include <cstring>

#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/runtime/interop.hpp"

namespace relume::gpu {
namespace {

using SharedStream = std::shared_ptr<abi::OpaqueStream>;

class StreamEvent final : public Event {
 public:
  explicit StreamEvent(std::shared_ptr<Context> context) : context_(std::move(context)) {
    context_->call("create an event", context_->driver().create_event, &handle_, 0);
  }
  StreamEvent(const StreamEvent&) = delete;
  StreamEvent& operator=(const StreamEvent&) = delete;
  // The driver keeps a pending event alive by itself, so there is nothing to wait for.
  ~StreamEvent() override { context_->attempt(context_->driver().destroy_event, handle_); }

  [[nodiscard]] abi::Event handle() const { return handle_; }

  [[nodiscard]] bool reached() const override {
    const abi::Status status = context_->attempt(context_->driver().query_event, handle_);
    if (status != abi::success && status != abi::not_ready) context_->report(status, "finish its work");
    return status == abi::success;
  }

  [[nodiscard]] double milliseconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    context_->call("read a time", context_->driver().time_between, &milliseconds,
                   static_cast<const StreamEvent&>(earlier).handle_, handle_);
    return std::max(milliseconds, 0.0F);  // HIP on Windows can report less
  }

 private:
  std::shared_ptr<Context> context_;
  abi::Event handle_ = nullptr;
};

class RepeatedCalls final : public Recording {
 public:
  explicit RepeatedCalls(std::function<void()> enqueue) : enqueue_(std::move(enqueue)) {}
  void replay() override { enqueue_(); }

 private:
  std::function<void()> enqueue_;
};

class CudaGraph final : public Recording {
 public:
  CudaGraph(std::shared_ptr<Context> context, SharedStream stream, const std::function<void()>& enqueue)
      : context_(std::move(context)), stream_(std::move(stream)) {
    const abi::CudaCalls& cuda = context_->driver().cuda;
    const abi::cuda::Graph graph = capture(enqueue);
    abi::cuda::ExecutableGraph executable = nullptr;
    const abi::Status status = context_->attempt(cuda.instantiate_graph, &executable, graph, 0);
    context_->attempt(cuda.destroy_graph, graph);
    if (status != abi::success) context_->report(status, "build a graph");
    executable_ = context_->own(executable, cuda.destroy_executable_graph);
    // Otherwise the first frame would pay for it.
    context_->call("upload a graph", cuda.upload_graph, executable, stream_.get());
  }

  void replay() override {
    context_->call("launch a graph", context_->driver().cuda.launch_graph, executable_.get(), stream_.get());
  }

 private:
  abi::cuda::Graph capture(const std::function<void()>& enqueue) {
    const abi::CudaCalls& cuda = context_->driver().cuda;
    const auto lock = context_->exclude_captures();
    context_->call("record launches", cuda.begin_capture, stream_.get(), abi::cuda::capture_on_this_thread);
    abi::cuda::Graph graph = nullptr;
    try {
      enqueue();
    } catch (...) {
      if (context_->attempt(cuda.end_capture, stream_.get(), &graph) == abi::success) {
        context_->attempt(cuda.destroy_graph, graph);
      }
      throw;
    }
    context_->call("record launches", cuda.end_capture, stream_.get(), &graph);
    return graph;
  }

  std::shared_ptr<Context> context_;
  SharedStream stream_;
  std::shared_ptr<abi::cuda::OpaqueExecutableGraph> executable_;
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

  void launch(const Launch& launch) override {
    if (launch.groups.area() == 0) return;
    const abi::Status status = driver_.is_cuda() ? launch_on_cuda(launch) : launch_on_hip(launch);
    if (status != abi::success) context_->report(status, fmt::format("launch {}", launch.kernel.name));
  }

  std::unique_ptr<Recording> record_launches(std::function<void()> enqueue) override {
    if (driver_.is_cuda()) return std::make_unique<CudaGraph>(context_, stream_, enqueue);
    return std::make_unique<RepeatedCalls>(std::move(enqueue));
  }

  void set_flag(std::uint32_t* flag, std::uint32_t value) override {
    launch_one_thread(SetFlagArguments{flag, value});
    submit();
  }
  void wait_flag(const std::uint32_t* flag, std::uint32_t value, std::chrono::milliseconds limit,
                 std::uint32_t* timed_out) override {
    const auto milliseconds = std::clamp<std::int64_t>(limit.count(), 0, UINT32_MAX);
    launch_one_thread(WaitFlagArguments{flag, timed_out, value, static_cast<std::uint32_t>(milliseconds)});
  }

  void wait(Semaphore& semaphore, std::uint64_t value) override {
    enqueue_semaphore("wait for a semaphore", driver_.wait_semaphores, semaphore, value);
  }
  void signal(Semaphore& semaphore, std::uint64_t value) override {
    enqueue_semaphore("signal a semaphore", driver_.signal_semaphores, semaphore, value);
    submit();
  }

  std::unique_ptr<Event> make_event() override { return std::make_unique<StreamEvent>(context_); }
  void record(Event& event) override {
    context_->call("record an event", driver_.record_event, static_cast<StreamEvent&>(event).handle(),
                   stream());
  }

  // Waiting for the stream itself would keep a core spinning, which a game has better use for.
  void finish() override {
    context_->call("finish its work", driver_.record_event, finished_.get(), stream());
    context_->call("finish its work", driver_.synchronize_event, finished_.get());
  }

 private:
  [[nodiscard]] abi::Stream stream() const { return stream_.get(); }

  // Windows drivers hold work back until a batch is full or somebody asks about it.
  void submit() {
    const abi::Status status = context_->attempt(driver_.query_stream, stream());
    if (status != abi::success && status != abi::not_ready) context_->report(status, "finish its work");
  }

  abi::Status launch_on_cuda(const Launch& launch) {
    abi::cuda::LaunchAttribute early{abi::cuda::programmatic_stream_serialization, {1}};
    const abi::cuda::LaunchConfiguration configuration{
        .groups = {static_cast<unsigned>(launch.groups.width), static_cast<unsigned>(launch.groups.height),
                   1},
        .threads = {static_cast<unsigned>(launch.threads), 1, 1},
        .shared_bytes = static_cast<unsigned>(launch.dynamic_shared_bytes),
        .stream = stream(),
        .attributes = launch.starts_early ? &early : nullptr,
        .attribute_count = launch.starts_early ? 1U : 0U};
    void* arguments[] = {const_cast<void*>(launch.arguments)};
    return context_->attempt(driver_.cuda.launch, &configuration, launch.kernel.function, arguments, nullptr);
  }

  abi::Status launch_on_hip(const Launch& launch) {
    std::size_t bytes = launch.argument_bytes;
    void* extras[] = {reinterpret_cast<void*>(abi::hip::argument_buffer), const_cast<void*>(launch.arguments),
                      reinterpret_cast<void*>(abi::hip::argument_bytes), &bytes,
                      reinterpret_cast<void*>(abi::hip::end_of_extras)};
    return context_->attempt(driver_.hip.launch, launch.kernel.function, launch.groups.width,
                             launch.groups.height, 1, launch.threads, 1, 1, launch.dynamic_shared_bytes,
                             stream(), nullptr, extras);
  }

  template <class Arguments>
  void launch_one_thread(const Arguments& arguments) {
    launch({context_->find_kernel(Arguments::kernel, 0), {1, 1}, 1, 0, &arguments, sizeof arguments});
  }

  void run_stage(const StageCall& call) override {
    StageArguments<std::byte[largest_stage_bytes]> arguments{call.extent};
    if (call.bytes > sizeof arguments.stage) {
      fail(Fault::invalid_argument, "the stage {} has too many arguments", call.kernel);
    }
    std::memcpy(arguments.stage, call.stage, call.bytes);
    const Size groups{divide_up(call.extent.width, stage_group_width),
                      divide_up(call.extent.height, stage_group_height)};
    launch({context_->find_kernel(call.kernel, 0), groups, stage_group_width * stage_group_height, 0,
            &arguments, round_up(sizeof arguments.extent + call.bytes, alignof(decltype(arguments))),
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
  SharedStream stream_;
  std::shared_ptr<abi::OpaqueEvent> finished_;
};

}  // namespace

std::unique_ptr<GpuQueue> make_stream_queue(std::shared_ptr<Context> context, Family family) {
  return std::make_unique<StreamQueue>(std::move(context), family);
}

}  // namespace relume::gpu
