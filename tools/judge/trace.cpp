#include "judge/trace.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "numerics/e4m3.hpp"
#include "numerics/half.hpp"

namespace relume {
namespace {

void check_size(const std::filesystem::path& file, const Tensor& tensor, std::size_t bytes) {
  const bool widened = tensor.format == TensorFormat::half;
  const std::size_t wanted = tensor.bytes() * (widened ? 2 : 1);
  if (bytes == wanted) return;
  fail(Fault::format, "{}: it has {} bytes, not the {} of {} ({}x{}x{} {} values)", printable_path(file),
       bytes, wanted, tensor.name, tensor.grid.width, tensor.grid.height, tensor.channels,
       widened ? "binary32" : "E4M3");
}

}  // namespace

std::vector<Tensor> inputs_of(const Step& step) {
  return step.skip ? std::vector{step.input, *step.skip} : std::vector{step.input};
}

std::vector<Tensor> outputs_of(const Step& step) {
  return step.pooled ? std::vector{step.output, *step.pooled} : std::vector{step.output};
}

Values to_halves(std::span<const float> values) {
  Values halves(values.size() * sizeof(Half));
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Half half = to_half(values[index]);
    std::memcpy(&halves[index * sizeof half], &half, sizeof half);
  }
  return halves;
}

std::vector<float> to_floats(const Tensor& tensor, Bytes values) {
  check_bytes(tensor, values.size());
  std::vector<float> floats(tensor.grid.area() * tensor.channels);
  if (tensor.format == TensorFormat::half) {
    for (std::size_t index = 0; index < floats.size(); ++index) {
      Half half{};
      std::memcpy(&half, &values[index * sizeof half], sizeof half);
      floats[index] = to_float(half);
    }
    return floats;
  }
  std::array<float, 256> table{};
  for (int code = 0; code < 256; ++code) {
    table[code] = code % 128 == 127 ? NAN : to_float(E4m3{static_cast<std::uint8_t>(code)});
  }
  for (std::size_t index = 0; index < floats.size(); ++index) {
    floats[index] = table[std::to_integer<int>(values[index])];
  }
  return floats;
}

std::filesystem::path tensor_file(const std::filesystem::path& folder, const Tensor& tensor) {
  return folder / (tensor.name + (tensor.format == TensorFormat::half ? ".f32" : ".e4"));
}

void save_tensor(const std::filesystem::path& file, const Tensor& tensor, Bytes values) {
  if (tensor.format == TensorFormat::e4m3) return write_file(file, values);
  const std::vector<float> floats = to_floats(tensor, values);
  write_file(file, std::as_bytes(std::span(floats)));
}

void check_tensor_file(const std::filesystem::path& file, const Tensor& tensor) {
  check_size(file, tensor, MappedFile(file).bytes().size());
}

Values load_tensor(const std::filesystem::path& file, const Tensor& tensor) {
  const MappedFile mapped(file);
  const Bytes bytes = mapped.bytes();
  check_size(file, tensor, bytes.size());
  if (tensor.format == TensorFormat::e4m3) return {bytes.begin(), bytes.end()};
  const std::span floats(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
  for (std::size_t index = 0; index < floats.size(); ++index) {
    constexpr float rounds_to_infinity = 65520;
    if (std::abs(floats[index]) < rounds_to_infinity) continue;
    fail(Fault::format, "{}: the value at byte {} is {}, which is no finite half", printable_path(file),
         index * sizeof(float), floats[index]);
  }
  return to_halves(floats);
}

void save_trace(const std::filesystem::path& folder, const Plan& plan, const Trace& trace) {
  make_folder(folder);
  for (const Step& step : plan.steps) {
    for (const Tensor& tensor : outputs_of(step)) {
      save_tensor(tensor_file(folder, tensor), tensor, trace.at(tensor.name));
    }
  }
}

Trace load_trace(const std::filesystem::path& folder, const Plan& plan) {
  Trace trace;
  for (const Step& step : plan.steps) {
    for (const Tensor& tensor : outputs_of(step)) {
      trace[tensor.name] = load_tensor(tensor_file(folder, tensor), tensor);
    }
  }
  return trace;
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail(Fault::file, "{}: cannot make the folder: {}", printable_path(folder), error.message());
}

}  // namespace relume
