#pragma once

#include "backends/gpu/wave/workgroup.hpp"

// For each kernel of the network and each family: how the work is divided, what a page of weights holds and
// what lies in shared memory. The launcher fills the very structs that the kernels read.
namespace relume::gpu {

// The families that only Vulkan has take RDNA4's value.
template <class Value>
constexpr Value by_family(Family family, Value hopper, Value nvidia, Value rdna3, Value rdna4) {
  if (family == Family::hopper) return hopper;
  if (family == Family::rdna3) return rdna3;
  return family == Family::ampere || family == Family::ada ? nvidia : rdna4;
}

inline constexpr int hidden_width = 128;  // of one group of a dense or grouped block
inline constexpr int head_columns = 3 * head_width;

// Unguarded, the activation has one instruction fewer on the unit that bounds Hopper's narrow blocks.
constexpr bool has_unguarded_activation(Family family, int channels) {
  return family == Family::hopper && channels <= 64;
}

template <Family F>
struct HeadConstants {
  Bias<F> bias;
  float tau;
};

// A whole block of 32 channels. One team takes a window from its input to its output in registers.
template <Family F>
struct DenseDesign {
  static constexpr Family family = F;
  static constexpr Shape shape =
      by_family<Shape>(F, {.tiles = 7, .slots = 1, .resident = true}, {.tiles = 2}, {}, {});
  static constexpr int hidden_part = by_family(F, 64, 32, 32, 32);

  struct Page {
    CodeMatrix<F, 32, hidden_width> expand;
    CodeMatrix<F, hidden_width, 32> contract;
    CodeMatrix<F, 32, head_columns> qkv;
    CodeMatrix<F, 32, 32> output;
    union {
      HalfMatrix<F> lift;
      CodeMatrix<F, 64, 32> up;
    };
    union {
      HalfMatrix<F> head;
      CodeMatrix<F, 32, 64> down;
    };
    Gains<F, 32> ffn_gain, attention_gain, skip_gain, up_gain;
    HeadConstants<F> attention;
  };
  static constexpr int page_bytes = largest_page<Page>();
  using Shared = KeysAndValues<F>;
};

// At 256 channels, windows only just outnumber Hopper's multiprocessors. Pairs share them out in halves.
constexpr Shape grouped_shape(Family family, int channels) {
  const Shape hopper = channels == 64    ? Shape{.tiles = 7, .slots = 8, .resident = true}
                       : channels == 128 ? Shape{.tiles = 5, .slots = 4}
                                         : Shape{.teams = 2, .tiles = 4, .slots = 2, .paired = true};
  const Shape two_heads_a_team{.teams = channels / 64};
  const Shape at_most_four_teams{.teams = channels == 256 ? 4 : channels / 32};
  if (family == Family::rdna4 || is_nvidia_through_vulkan(family)) return {.teams = channels / 32};
  return by_family<Shape>(family, hopper, two_heads_a_team, at_most_four_teams, at_most_four_teams);
}

// A whole block of 64 to 256 channels. Each team takes a slice of the groups, heads and output channels.
// Pages: [two slices of the merge], groups, a slice, heads, a slice, [two slices of the way down].
template <Family F, int Channels>
struct GroupedDesign {
  static constexpr Family family = F;
  static constexpr Shape shape = grouped_shape(F, Channels);
  static constexpr int slice = Channels / shape.teams;

  struct GroupPage {
    CodeMatrix<F, Channels, hidden_width> expand;
    CodeMatrix<F, hidden_width, 32> contract;
  };
  struct HeadPage {
    CodeMatrix<F, Channels, head_columns> qkv;
    HeadConstants<F> attention;
  };
  struct SlicePage {
    CodeMatrix<F, Channels, slice> matrix;
    Gains<F, slice> gain;
  };
  static constexpr int page_bytes = largest_page<GroupPage, HeadPage, SlicePage>();

  struct Shared {
    ExchangeBuffer<F, Channels> stream;  // the block's input, then the result of the feed-forward part
    ExchangeBuffer<F, Channels> branch;  // the groups' outputs, then the heads'
    KeysAndValues<F> heads[shape.teams_in_group()];
  };
};

// The wider levels have too few windows to fill a chip, so their blocks are several kernels, in which a team
// reads a tile of a map and streams one slice of a matrix past it.

// One matrix product, with a skip, the activation or a pool around it.
template <Family F>
struct ProjectDesign {
  static constexpr Family family = F;
  static constexpr Shape shape = by_family<Shape>(F, {.tiles = 3, .slots = 3}, {.tiles = 2}, {},
                                                  {.tiles = is_nvidia_through_vulkan(F) ? 1 : 2});
  static constexpr int slice = by_family(F, 128, 128, 128, F == Family::nvidia_plain ? 32 : 64);

  using Page = CodeMatrix<F, by_family(F, 256, 64, 32, 64), slice>;
  static constexpr int page_bytes = largest_page<Page>();
  using Shared = NothingShared;
};

// The groups of a 512-channel block, each from the block's input to its 64 outputs. Pages: mix, hidden.
template <Family F>
struct SplitGroupsDesign {
  static constexpr Family family = F;
  static constexpr Shape shape =
      by_family<Shape>(F, {.tiles = 4, .slots = 4, .resident = true}, {.tiles = 2}, {}, {});
  static constexpr int channels = 512;
  static constexpr int slice = 64;
  static constexpr int hidden = 256;

  using MixPage = CodeMatrix<F, by_family(F, 256, 64, 32, 64), slice>;
  struct HiddenPage {
    CodeMatrix<F, slice, hidden_width> expand;
    CodeMatrix<F, hidden_width, slice> contract;
  };
  static constexpr int page_bytes = largest_page<MixPage, HiddenPage>();
  using Shared = NothingShared;
};

// One head of a 512-channel block, from its projection to its attention. Pages: qkv, the constants.
template <Family F>
struct SplitAttentionDesign {
  static constexpr Family family = F;
  static constexpr Shape shape =
      by_family<Shape>(F, {.tiles = 5, .slots = 5, .resident = true}, {.tiles = 2}, {}, {});
  static constexpr int channels = 512;

  using Page = CodeMatrix<F, by_family(F, 128, 64, 32, 32), head_columns>;
  static constexpr int page_bytes = largest_page<Page, HeadConstants<F>>();
  using Shared = KeysAndValues<F>;
};

// The queries, keys and values of one global head. Pages: qkv, tau.
template <Family F>
struct GlobalHeadsDesign {
  static constexpr Family family = F;
  static constexpr Shape shape =
      by_family<Shape>(F, {.tiles = 4, .slots = 5, .resident = true}, {.tiles = 2}, {}, {});
  static constexpr int channels = 1024;

  using Page = CodeMatrix<F, by_family(F, 256, 64, 32, 32), head_columns>;
  struct alignas(16) TauPage {
    float tau;
  };
  static constexpr int page_bytes = largest_page<Page, TauPage>();
  using Shared = NothingShared;
};

// Taking a page costs Hopper a third as many instructions as a tile of keys does.
constexpr int key_tiles_in_page(Family family) { return family == Family::hopper ? 4 : 1; }

// One global head's attention. Its pages are the keys and values that the kernel before it wrote.
template <Family F>
struct GlobalAttentionDesign {
  static constexpr Family family = F;
  static constexpr Shape shape = by_family<Shape>(F, {.tiles = 5, .slots = 4}, {.tiles = 2}, {}, {});
  static constexpr bool streams_are_results = true;
  static constexpr int page_tiles = key_tiles_in_page(F);

  using Page = KeysAndValues<F>[page_tiles];
  static constexpr int page_bytes = largest_page<Page>();
  using Shared = NothingShared;
};

}  // namespace relume::gpu
