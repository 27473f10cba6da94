// Each frame stage's shader against its C++ twin: on the same bytes, as a whole pass calls it.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <cmath>
#include <map>
#include <set>

#include "backends/vulkan/queue.hpp"
#include "compute/fixture.hpp"
#include "frame/stages.hpp"
#include "jobs/handles.hpp"
#include "pass/rig.hpp"

namespace relume::test {
namespace {

using Words = std::vector<std::uint32_t>;

// The others write halves, or values so nearly exact that each half of a word is close too.
const std::set<std::string_view> write_floats{"frame_begin", "frame_choose_exposure", "frame_brightness",
                                              "frame_guess", "frame_match",           "frame_horizons"};

bool are_close(float one, float other, float share, float floor) {
  return std::abs(one - other) <= share * std::abs(other) + floor;
}

bool agree(std::uint32_t found, std::uint32_t wanted, std::string_view kernel) {
  if (found == wanted) return true;
  if (kernel == "frame_meter") return std::abs(static_cast<int>(found - wanted)) <= 2;  // of 256 for a pixel
  if (write_floats.contains(kernel))
    return are_close(bits_as<float>(found), bits_as<float>(wanted), 1e-4F, 1e-6F);
  return std::ranges::all_of(std::array{0, 16}, [&](int shift) {
    const auto one = static_cast<std::uint16_t>(found >> shift),
               other = static_cast<std::uint16_t>(wanted >> shift);
    return std::abs(one - other) <= 2 || are_close(frame::low_half(one), frame::low_half(other), 0, 2e-5F);
  });
}

struct Tally {
  std::size_t written = 0, wrong = 0;
};

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Host memory whose address has the low half of `device`. A stage's addresses are told by their values, so a
// number beside stale padding can pass for one. Moved here, it keeps its own four bytes.
std::shared_ptr<std::byte> mirror_of(const std::byte* device, std::size_t bytes) {
  bytes += std::size_t{1} << 32;
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const auto offset = static_cast<std::uint32_t>(address_of(device) - address_of(start));
  return {static_cast<std::byte*>(start) + offset, [=](std::byte*) { munmap(start, bytes); }};
}

// Runs each stage twice: on the device, and on a copy of all the device's memory.
class TwinDevice final : public ScriptedDevice {
 public:
  explicit TwinDevice(const std::shared_ptr<compute::VulkanGpu>& real) : ScriptedDevice(real), real_(real) {}

  Memory allocate(std::size_t bytes) override {
    Memory memory = real_->allocate(bytes);
    const auto queue = real_->make_queue();
    queue->fill(memory.get(), 0, bytes);
    queue->finish();
    allocations_.push_back({memory, mirror_of(memory.get(), bytes + 3), divide_up<std::size_t>(bytes, 4)});
    return memory;
  }

  std::unique_ptr<Queue> make_queue() override {
    struct TwinQueue final : compute::OwnQueue {
      TwinQueue(TwinDevice& twins, const compute::Resources& resources)
          : OwnQueue(resources), device(twins) {}
      void run_stage(const StageCall& call) override {
        if (call.extent.area() != 0) device.compare(*this, call, [&] { OwnQueue::run_stage(call); });
      }
      TwinDevice& device;
    };
    return std::make_unique<TwinQueue>(*this, real_->resources());
  }

  std::map<std::string, Tally> tallies;

 private:
  struct Allocation {
    Memory memory;
    std::shared_ptr<std::byte> mirror;
    std::size_t words;
  };

  std::vector<Words> snapshot(Queue& queue) const {
    std::vector<Words> copies;
    for (const auto& [memory, mirror, words] : allocations_)
      queue.download(copies.emplace_back(words).data(), memory.get(), 4 * words);
    queue.finish();
    return copies;
  }

  void compare(Queue& queue, const StageCall& call, const std::function<void()>& run_shader) {
    std::erase_if(allocations_, [](const Allocation& each) { return each.memory.use_count() == 1; });
    const std::vector<Words> before = snapshot(queue);
    std::vector<std::uintptr_t> stage(call.bytes / sizeof(void*) + 1);
    std::memcpy(stage.data(), call.stage, call.bytes);
    for (std::size_t index = 0; index < allocations_.size(); ++index) {
      const auto& [memory, mirror, words] = allocations_[index];
      std::memcpy(mirror.get(), before[index].data(), 4 * words);
      for (std::uintptr_t& word : stage) {
        const std::uintptr_t offset = word - address_of(memory.get());
        if (offset < 4 * words) word = address_of(mirror.get()) + offset;
      }
    }
    for (int y = 0; y < call.extent.height; ++y) call.run_row(stage.data(), y, call.extent.width);

    run_shader();
    const std::vector<Words> found = snapshot(queue);
    Tally& tally = tallies[std::string(call.kernel)];
    for (std::size_t index = 0; index < found.size(); ++index) {
      const auto* wanted = reinterpret_cast<const std::uint32_t*>(allocations_[index].mirror.get());
      for (std::size_t word = 0; word < found[index].size(); ++word) {
        tally.written += wanted[word] != before[index][word] ? 1 : 0;
        tally.wrong += agree(found[index][word], wanted[word], call.kernel) ? 0 : 1;
      }
    }
  }

  std::shared_ptr<compute::VulkanGpu> real_;
  std::vector<Allocation> allocations_;
};

using HalfColours = Pixels<frame::Half4, RELUME_FORMAT_RGBA16F>;

constexpr Size size{72, 40};

// A box slides over a floor under a sky.
bool on_box(int x, int y, int time) { return std::abs(x - 20 - 3 * time) < 9 && std::abs(y - 22) < 8; }

HalfColours scene(int time) {
  return {size, [=](int x, int y) {
            const float u = on_box(x, y, time) ? x - 3.0F * time + 40 : x + 0.6F * time;
            const float waves =
                0.45F + 0.2F * std::sin(0.5F * u + 0.2F * y) + 0.2F * std::cos(0.6F * y - 0.3F * u);
            const frame::Rgb colour =
                waves * (frame::grey(0.6F) + texture(static_cast<int>(u) / 6, y / 6).rgb);
            return frame::Half4{frame::lanes(colour.r, colour.g), frame::lanes(colour.b, 0.5F + x / 256.0F)};
          }};
}

Depth depths(int time) {
  return {size, [=](int x, int y) {
            return on_box(x, y, time) ? 0.3F : y < 8 ? 0 : 0.004F * y + 0.0002F * x;
          }};
}

// Three frames of every kind of model, in one way of calling the pass.
void run_frames(const api::Device& device, const std::function<void(relume_frame&, relume_settings&)>& vary) {
  for (const Form::Lanes lanes : {Form::Lanes::colour, Form::Lanes::neighbours, Form::Lanes::surroundings}) {
    Model model{Topology::tiny(), {}, to_half(rig_blend_scale)};
    model.form.lanes = lanes;
    if (lanes == Form::Lanes::surroundings) model.form.size = {48, 27};
    api::Pass pass(device, model_handle(model));
    for (int time = 0; time < 3; ++time) {
      const HalfColours colour = scene(time);
      const Depth depth = depths(time);
      HalfColours result(size);
      relume_frame frame = relume_frame_init();
      relume_settings settings = relume_settings_init();
      frame.colour = colour, frame.depth = depth, frame.result = result;
      vary(frame, settings);
      pass.configure(settings);
      pass.run(frame);
    }
  }
}

TEST_F(Compute, EachStageAgreesWithItsTwin) {
  const auto twins = std::make_shared<TwinDevice>(untried(layer_named("plain")));
  twins->head = [](int x, int y, const Lanes&) {
    const frame::Rgb values = 0.25F * (texture(x / 2, y / 2).rgb - frame::grey(0.5F));
    return std::array{values.r, values.g, values.b, 0.1F * (x % 5) - 0.2F};
  };
  api::Device device;
  device.reset(new relume_device{std::make_shared<jobs::Context>(twins)});

  const Motion motion(size,
                      [](int x, int y) { return frame::Point{on_box(x, y, 1) ? -3 : 0.6F, 0.01F * x}; });
  const Colours mask({9, 5}, texture);
  run_frames(device, [&](relume_frame& frame, relume_settings& settings) {
    frame.motion = motion, frame.mask = mask, frame.normals = mask;
    frame.flags = RELUME_FRAME_PREMULTIPLIED;
    frame.camera_near = 0.1F, frame.camera_far = 100;
    settings.disocclusion = 1, settings.style = RELUME_STYLE_NATURAL, settings.intensity = 0.8F;
  });
  run_frames(device, [](relume_frame& frame, relume_settings& settings) {
    frame.encoding = RELUME_ENCODING_LINEAR;
    frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
    settings.model_resolution = 0.8F, settings.passes = 2;
  });
  for (const relume_curve curve : {RELUME_CURVE_SRGB, RELUME_CURVE_SHOULDER, RELUME_CURVE_SHOULDER_MAX}) {
    run_frames(device, [&](relume_frame& frame, relume_settings& settings) {
      frame.encoding = curve == RELUME_CURVE_SRGB ? RELUME_ENCODING_PQ : RELUME_ENCODING_SCRGB;
      frame.flags = RELUME_FRAME_STILL, frame.exposure = 1.3F;
      settings.curve = curve, settings.colour_strength = 0.5F;
    });
  }
  // An unrelated picture, so that the judge of cuts has something to write.
  run_frames(device,
             [&, noise = Colours(size, texture), time = 0](relume_frame& frame, relume_settings&) mutable {
               frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
               frame.residual = std::exchange(frame.result, {});
               if (++time % 3 == 0) frame.colour = noise;
             });

  // A value on a threshold may fall either way.
#define RELUME_EXPECT_TWINS(Stage, name)                 \
  EXPECT_GT(twins->tallies[#name].written, 0U) << #name; \
  EXPECT_LE(twins->tallies[#name].wrong, twins->tallies[#name].written / 1000) << #name;
  RELUME_FRAME_STAGES(RELUME_EXPECT_TWINS)
#undef RELUME_EXPECT_TWINS
}

}  // namespace
}  // namespace relume::test
