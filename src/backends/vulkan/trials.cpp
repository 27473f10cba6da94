#include "backends/vulkan/trials.hpp"

#include <cmath>
#include <map>

#include "backends/reference/reference.hpp"
#include "backends/vulkan/newer_extensions.hpp"
#include "backends/vulkan/queue.hpp"
#include "model/synthetic.hpp"

namespace relume::vulkan::compute {
namespace {

// The input and the output of network/lanes.comp. An element's value is 16 * row + column.
struct LaneTables {
  Half halves[256];
  float floats[256];
  std::uint8_t bytes[256];
};

struct LaneAnswer {
  struct Lane {
    int count;
    int values[16];

    [[nodiscard]] Element at(int index) const { return {values[index] / 16, values[index] % 16}; }
  };
  using Matrix = Lane[32];
  Matrix sums, a, b, byte_a, byte_b;
};

LaneAnswer ask_lanes(const Resources& resources, const WaveLayer& layer) {
  LaneTables tables{};
  for (int value = 0; value < 256; ++value) {
    tables.floats[value] = static_cast<float>(value);
    tables.halves[value] = to_half(tables.floats[value]);
    tables.bytes[value] = value;
  }
  const auto lanes = static_cast<std::uint32_t>(layer.layout.lanes);
  const PipelineForm form{layer.shader("lanes"), {lanes}, lanes};
  VkPipeline pipeline = resources.pipelines->compile({&form, 1}).front();

  const Memory input = resources.buffers->allocate(sizeof tables),
               output = resources.buffers->allocate(sizeof(LaneAnswer));
  const std::byte* addresses[] = {input.get(), input.get() + offsetof(LaneTables, floats),
                                  input.get() + offsetof(LaneTables, bytes), output.get()};
  LaneAnswer answer{};
  OwnQueue queue(resources);
  queue.upload(input.get(), &tables, sizeof tables);
  queue.fill(output.get(), 0, sizeof answer);
  queue.commands().dispatch(pipeline, std::as_bytes(std::span(addresses)), {1, 1});
  queue.download(&answer, output.get(), sizeof answer);
  queue.finish();
  return answer;
}

bool operands_match(const LaneLayout& layout, const LaneAnswer::Matrix& a, const LaneAnswer::Matrix& b) {
  std::map<int, int> places;
  for (int lane = 0; lane < layout.lanes; ++lane) {
    if (a[lane].count != layout.operand_elements || b[lane].count != layout.operand_elements) return false;
    for (int index = 0; index < layout.operand_elements; ++index) {
      const Element in_a = a[lane].at(index), in_b = b[lane].at(index);
      if (in_a.row != layout.row_of_a(lane, index) || in_b.column != layout.column_of_b(lane, index))
        return false;
      const int place = places.try_emplace(layout.run(lane, index), in_a.column).first->second;
      if (in_a.column != place || in_b.row != place) return false;
    }
  }
  return true;
}

// The first block's map and its pool, which between them use every function of a wave layer but the merges'.
std::vector<float> run_first_block(Device& device) {
  constexpr Size picture{16, 16};
  const auto model = std::make_shared<const Model>(synthetic_model({{1}, 1, {1}}, 1));
  const auto network = device.load(model)->make_network(picture);
  const Step& step = network->plan().steps.front();
  std::vector<Half> features;
  for (const float value : synthetic_features(step.grid, 1)) features.push_back(to_half(value));

  const auto queue = device.make_queue();
  queue->fill(network->arena(), 0, network->plan().arena_bytes);
  network->write(*queue, step.input, std::as_bytes(std::span(features)));
  network->run_step(*queue, step);
  std::vector<float> values;
  for (const Tensor& tensor : {step.output, *step.pooled}) {
    for (const std::byte code : network->read(*queue, tensor))
      values.push_back(to_float(E4m3{std::to_integer<std::uint8_t>(code)}));
  }
  return values;
}

}  // namespace

bool can_run(const PhysicalDevice& gpu, const WaveLayer& layer) {
  const auto lanes = static_cast<std::uint32_t>(layer.layout.lanes),
             side = static_cast<std::uint32_t>(layer.layout.side);
  const auto sizes = gpu.properties<VkPhysicalDeviceSubgroupSizeControlProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
  // The plain tier cannot ask for a size.
  if (side == 0) return lanes == 0 || (sizes.minSubgroupSize == lanes && sizes.maxSubgroupSize == lanes);
  const auto list_shapes = reinterpret_cast<ListMatrixShapes>(
      gpu.instance.find(gpu.instance.handle, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  if (list_shapes == nullptr || lanes < sizes.minSubgroupSize || lanes > sizes.maxSubgroupSize ||
      (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) {
    return false;
  }
  const auto shapes = list_of<MatrixShape>([&](std::uint32_t* count, MatrixShape* values) {
    check(list_shapes(gpu.handle, count, values), "list its matrices");
  });
  const Component sums = layer.layout.has_wide_sums ? Component::single : Component::half;
  const auto has = [&](Component operands) {
    return std::ranges::any_of(shapes, [&](const MatrixShape& shape) {
      return shape.rows == side && shape.columns == side && shape.depth == side && shape.a == operands &&
             shape.b == operands && shape.c == sums && shape.result == sums && shape.saturates == VK_FALSE &&
             shape.scope == subgroup_scope;
    });
  };
  return has(Component::half) && (layer.tier != Tier::e4m3 || has(Component::e4m3));
}

void check_lanes(const Resources& resources, const WaveLayer& layer) {
  const LaneLayout& layout = layer.layout;
  const LaneAnswer answer = ask_lanes(resources, layer);
  for (int lane = 0; lane < layout.lanes; ++lane) {
    for (int index = 0; index < 8; ++index) {
      if (answer.sums[lane].count != 8 || answer.sums[lane].at(index) != layout.sums(lane, index))
        fail(Fault::unsupported, "the lanes hold sums in another order");
    }
  }
  if (!operands_match(layout, answer.a, answer.b) ||
      (layer.tier == Tier::e4m3 && !operands_match(layout, answer.byte_a, answer.byte_b)))
    fail(Fault::unsupported, "the lanes hold operands in another order");
}

void check_known_answer(Device& device) {
  constexpr double most_error = 0.06;  // the mark of docs/network.md
  static const std::vector<float> exact = run_first_block(*make_reference_device());
  const std::vector<float> found = run_first_block(device);
  double error = 0, size = 0;
  for (std::size_t index = 0; index < exact.size(); ++index) {
    error += (found[index] - exact[index]) * (found[index] - exact[index]);
    size += exact[index] * exact[index];
  }
  if (const double relative = std::sqrt(error / size); relative > most_error)
    fail(Fault::device, "a block with a known answer came out {:.0f} % wrong", 100 * relative);
}

}  // namespace relume::vulkan::compute
