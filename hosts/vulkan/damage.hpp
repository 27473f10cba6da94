// Damage rectangles tell where the program's picture has changed, but ours changes everywhere.
#pragma once

#include <cstddef>
#include <vector>

namespace relume::vulkan {

// A present's pNext chain without them. The program's structs are never written, so those ahead are copied.
class ChainWithoutDamage {
 public:
  // Throws if one of those is unknown, since only its size would tell how to copy it.
  explicit ChainWithoutDamage(const void* chain);

  [[nodiscard]] const void* first() const { return first_; }

 private:
  const void* first_;
  std::vector<std::vector<std::byte>> copies_;
};

}  // namespace relume::vulkan
