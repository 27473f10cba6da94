#include "backends/vulkan/shaders.hpp"

#include <array>

namespace relume::vulkan::compute {
namespace {

// SPIR-V's numbers.
constexpr std::size_t header_words = 5;
constexpr std::uint32_t extended = 12, execution_mode = 16, capability = 17, decorate = 71;
constexpr std::uint32_t extended_fma = 50;
constexpr std::array float_arithmetic{129U, 131U, 133U, 136U,
                                      142U};  // +, -, *, / and a vector times a number
constexpr std::uint32_t no_contraction = 42;

struct FloatControl {
  std::uint32_t capability, mode;
  VkBool32 VkPhysicalDeviceFloatControlsProperties::* offered;
};

using Controls = VkPhysicalDeviceFloatControlsProperties;
constexpr FloatControl float_controls[] = {{4464, 4459, &Controls::shaderDenormPreserveFloat16},
                                           {4466, 4461, &Controls::shaderSignedZeroInfNanPreserveFloat32},
                                           {4467, 4462, &Controls::shaderRoundingModeRTEFloat16}};

std::uint32_t operation_of(std::uint32_t first_word) { return first_word & 0xFFFF; }
std::uint32_t length_of(std::uint32_t first_word) { return first_word >> 16; }

}  // namespace

const Shader* find_shader(std::span<const Shader> shaders, std::string_view name) {
  const auto found = std::ranges::find(shaders, name, &Shader::name);
  return found == shaders.end() ? nullptr : &*found;
}

void fit_float_controls(std::vector<std::uint32_t>& code, const Controls& offered) {
  for (const FloatControl& control : float_controls) {
    if (offered.*control.offered != VK_FALSE) continue;
    for (auto word = code.begin() + header_words; word != code.end();) {
      const bool asks = (operation_of(*word) == capability && word[1] == control.capability) ||
                        (operation_of(*word) == execution_mode && word[2] == control.mode);
      word = asks ? code.erase(word, word + length_of(*word)) : word + length_of(*word);
    }
  }
}

void forbid_contraction(std::vector<std::uint32_t>& code) {
  std::vector<std::uint32_t> decorations;
  auto first_decoration = code.end();
  for (auto word = code.begin() + header_words; word != code.end(); word += length_of(*word)) {
    const std::uint32_t operation = operation_of(*word);
    if (operation == decorate) first_decoration = std::min(first_decoration, word);
    if (std::ranges::count(float_arithmetic, operation) > 0 ||
        (operation == extended && word[4] == extended_fma))
      decorations.insert(decorations.end(), {3 << 16 | decorate, word[2], no_contraction});
  }
  code.insert(first_decoration, decorations.begin(), decorations.end());
}

}  // namespace relume::vulkan::compute
