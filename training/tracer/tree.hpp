#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "frame/places.hpp"

// Trees of bounding boxes: one over each shape's triangles, and one over each scene's things.
namespace relume::training {

using frame::Vector;

RELUME_PORTABLE Vector operator+(Vector p, Vector q) { return {p.x + q.x, p.y + q.y, p.z + q.z}; }
RELUME_PORTABLE Vector times(Vector p, Vector q) { return {p.x * q.x, p.y * q.y, p.z * q.z}; }
RELUME_PORTABLE Vector lower(Vector p, Vector q) {
  return {math::at_most(p.x, q.x), math::at_most(p.y, q.y), math::at_most(p.z, q.z)};
}
RELUME_PORTABLE Vector upper(Vector p, Vector q) {
  return {math::at_least(p.x, q.x), math::at_least(p.y, q.y), math::at_least(p.z, q.z)};
}

inline constexpr float far_away = 1e30F;

struct Ray {
  Vector origin, direction, inverse;

  RELUME_PORTABLE Ray(Vector from, Vector toward)
      : origin(from), direction(toward), inverse{invert(toward.x), invert(toward.y), invert(toward.z)} {}

  RELUME_PORTABLE static float invert(float value) { return math::abs(value) > 1e-12F ? 1 / value : 1e12F; }

  // Where the ray enters a box, which may be behind it; `far_away` if it misses.
  [[nodiscard]] RELUME_PORTABLE float entry(Vector low, Vector high) const {
    const Vector first = times(low - origin, inverse), second = times(high - origin, inverse);
    const Vector in = lower(first, second), out = upper(first, second);
    const float enters = math::at_least(math::at_least(in.x, in.y), in.z);
    const float leaves = math::at_most(math::at_most(out.x, out.y), out.z);
    return enters <= leaves && leaves > 0 ? enters : far_away;
  }
};

struct alignas(16) Node {
  Vector low;
  int first;  // a leaf's first item, or the first of two adjacent children; both count from the tree's own
  Vector high;
  int items;  // zero unless it is a leaf
};

// Calls visit(item) for the leaves that the ray reaches before `limit`, which `visit` may lower.
template <class Visit>
RELUME_PORTABLE void walk(const Node* nodes, const Ray& ray, const float& limit, Visit visit) {
  int waiting[48];
  int depth = 0;
  Node node = nodes[0];
  while (limit > 0) {
    if (node.items == 0) {
      const Node left = nodes[node.first], right = nodes[node.first + 1];
      const float to_left = ray.entry(left.low, left.high), to_right = ray.entry(right.low, right.high);
      if (math::at_most(to_left, to_right) < limit) {
        const bool left_first = to_left <= to_right;
        if (math::at_least(to_left, to_right) < limit) waiting[depth++] = node.first + (left_first ? 1 : 0);
        node = left_first ? left : right;
        continue;
      }
    }
    for (int item = node.first; item < node.first + node.items; ++item) visit(item);
    if (depth == 0) return;
    node = nodes[waiting[--depth]];
  }
}

struct Box {
  Vector low{far_away, far_away, far_away}, high{-far_away, -far_away, -far_away};

  void add(const Box& other) { low = lower(low, other.low), high = upper(high, other.high); }
  [[nodiscard]] float area() const {
    const Vector sides = high - low;
    return sides.x * sides.y + sides.y * sides.z + sides.z * sides.x;
  }
};

// Splits by the surface area heuristic. `order` receives the items in the leaves' order.
class TreeBuilder {
 public:
  TreeBuilder(std::span<const Box> boxes, int leaf_size, Node* nodes, int* order)
      : boxes_(boxes), leaf_size_(leaf_size), nodes_(nodes), order_(order), areas_(boxes.size()) {}

  // Returns the number of nodes, which is less than twice the number of boxes.
  int build() {
    std::iota(order_, order_ + boxes_.size(), 0);
    split(0, 0, static_cast<int>(boxes_.size()), 0);
    return count_;
  }

 private:
  static constexpr int deepest_free_split = 24;  // below it splits are even, which bounds `walk`'s stack

  void sort(int begin, int end, Vector axis) {
    const auto middle = [&](int item) { return dot(boxes_[item].low + boxes_[item].high, axis); };
    std::sort(order_ + begin, order_ + end, [&](int p, int q) { return middle(p) < middle(q); });
  }

  void split(int node, int begin, int end, int depth) {
    Box all;
    for (int index = begin; index < end; ++index) all.add(boxes_[order_[index]]);
    nodes_[node] = {all.low, begin, all.high, end - begin};
    if (end - begin <= leaf_size_) return;

    float least = far_away;
    Vector best_axis{1, 0, 0};
    int cut = (begin + end) / 2;
    for (const Vector axis : {Vector{1, 0, 0}, Vector{0, 1, 0}, Vector{0, 0, 1}}) {
      if (depth > deepest_free_split) break;
      sort(begin, end, axis);
      Box before, after;
      for (int index = end - 1; index > begin; --index) {
        after.add(boxes_[order_[index]]);
        areas_[index] = after.area();
      }
      for (int index = begin + 1; index < end; ++index) {
        before.add(boxes_[order_[index - 1]]);
        const float cost = before.area() * (index - begin) + areas_[index] * (end - index);
        if (cost < least) least = cost, best_axis = axis, cut = index;
      }
    }
    sort(begin, end, best_axis);
    const int children = count_;
    count_ += 2;
    nodes_[node].first = children;
    nodes_[node].items = 0;
    split(children, begin, cut, depth + 1);
    split(children + 1, cut, end, depth + 1);
  }

  std::span<const Box> boxes_;
  int leaf_size_;
  Node* nodes_;
  int* order_;
  std::vector<float> areas_;
  int count_ = 1;
};

}  // namespace relume::training
