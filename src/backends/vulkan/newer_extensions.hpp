// VK_KHR_cooperative_matrix and VK_EXT_shader_float8, which are newer than Debian 12's headers.
#pragma once

#include "base/vulkan.hpp"

namespace relume::vulkan::compute {

inline constexpr int matrix_features_type = 1000506000, matrix_shape_type = 1000506001;
inline constexpr int float8_features_type = 1000567000;

struct MatrixFeatures {
  int type;
  void* next;
  VkBool32 matrices, robust_access;
};

struct Float8Features {
  int type;
  void* next;
  VkBool32 values, matrices;
};

enum class Component { half = 0, single = 1, e4m3 = 1000491002 };
inline constexpr int subgroup_scope = 3;

struct MatrixShape {
  int type = matrix_shape_type;
  void* next = nullptr;
  std::uint32_t rows, columns, depth;
  Component a, b, c, result;
  VkBool32 saturates;
  int scope;
};

using ListMatrixShapes = VkResult(VKAPI_PTR*)(VkPhysicalDevice, std::uint32_t*, MatrixShape*);

}  // namespace relume::vulkan::compute
