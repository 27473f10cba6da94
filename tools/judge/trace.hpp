#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "plan/plan.hpp"

namespace relume {

// One tensor, [y][x][channel], in its own format.
using Values = std::vector<std::byte>;

// The tensors of a run, by name.
using Trace = std::map<std::string, Values>;

std::vector<Tensor> inputs_of(const Step& step);
std::vector<Tensor> outputs_of(const Step& step);

Values to_halves(std::span<const float> values);
// E4M3's NaN codes become NaN here: no step may produce them.
std::vector<float> to_floats(const Tensor& tensor, Bytes values);

// In a folder, a tensor is NAME.e4, or NAME.f32 with its halves widened to binary32.
std::filesystem::path tensor_file(const std::filesystem::path& folder, const Tensor& tensor);
void save_tensor(const std::filesystem::path& file, const Tensor& tensor, Bytes values);
void check_tensor_file(const std::filesystem::path& file,
                       const Tensor& tensor);  // that it has the right size
Values load_tensor(const std::filesystem::path& file, const Tensor& tensor);

// What the plan's steps make. The features are not among that.
void save_trace(const std::filesystem::path& folder, const Plan& plan, const Trace& trace);
Trace load_trace(const std::filesystem::path& folder, const Plan& plan);

void make_folder(const std::filesystem::path& folder);

}  // namespace relume
