#include "backends/gpu/launch/packing.hpp"

#include <array>
#include <cmath>
#include <new>
#include <utility>

#include "backends/gpu/launch/pack_values.hpp"

namespace relume::gpu {
namespace {

constexpr std::array entry_names{"plain", "lift", "merge", "last_merge"};
constexpr std::array exit_names{"plain", "pool", "down", "head"};

// Whatever the inputs. The limit leaves room for the rounding of partial sums.
bool sums_stay_finite(const Matrices<E4m3>& matrix) {
  constexpr float limit = 65000;
  for (int group = 0; group < matrix.groups; ++group) {
    for (int output = 0; output < matrix.outputs; ++output) {
      float largest = 0;
      for (int input = 0; input < matrix.inputs; ++input)
        largest += largest_e4m3 * std::abs(to_float(matrix.row(group, input)[output]));
      if (largest > limit) return false;
    }
  }
  return true;
}

// Writes each kernel's pages in the order in which its code takes them.
template <Family F>
class BlockPacker {
 public:
  BlockPacker(const Block& block, const BlockWeights& weights) : block_(block), weights_(weights) {}

  PackedBlock pack_all() && {
    switch (block_.kind) {
      case BlockKind::dense: dense(); break;
      case BlockKind::grouped:
        block_.channels == 64 ? grouped<64>() : block_.channels == 128 ? grouped<128>() : grouped<256>();
        break;
      case BlockKind::split: split(); break;
      case BlockKind::global: global(); break;
      case BlockKind::merge_only: project(Part::whole, weights_.up, weights_.skip_gain); break;
    }
    if (has_unguarded_activation(F, block_.channels))
      packed_.kernels.front().hidden_is_finite = sums_stay_finite(weights_.expand);
    return std::move(packed_);
  }

 private:
  template <class Value>
  Value& append() {
    packed_.bytes.resize(packed_.bytes.size() + sizeof(Value));
    return *new (packed_.bytes.data() + packed_.bytes.size() - sizeof(Value)) Value{};
  }

  // On Hopper, pages lie a whole slot apart.
  template <class Page>
  Page& add_page() {
    if (F == Family::hopper) {
      const std::size_t slot_bytes = packed_.kernels.back().page_bytes;
      packed_.bytes.resize(stream_start_ + round_up(packed_.bytes.size() - stream_start_, slot_bytes));
    }
    return append<Page>();
  }

  template <class Design, class PackSlice>
  void add_kernel(Part part, KernelForm form, int slices, PackSlice pack_slice) {
    if (form.name.empty()) form.name = form.source;
    form.dynamic_shared_bytes = is_radeon(F) ? 0 : static_cast<int>(sizeof(WorkgroupMemory<Design>));
    form.shape = Design::shape;
    form.threads_per_tile = threads_per_tile<Design>;
    packed_.kernels.push_back(
        {part, std::move(form), copying_threads<Design>, Design::page_bytes, slices, packed_.bytes.size()});
    for (int slice = 0; slice < slices; ++slice) {
      stream_start_ = packed_.bytes.size();
      pack_slice(slice);
    }
    packed_.kernels.back().stream_bytes = static_cast<std::uint32_t>(packed_.bytes.size() - stream_start_);
  }

  template <class Page>
  void add_columns(const Matrices<E4m3>& matrix, int slice) {
    for (int input = 0; input < matrix.inputs; input += Page::inputs) {
      pack(add_page<Page>(), matrix, {.input = input, .output = slice * Page::outputs});
    }
  }

  void dense() {
    using Design = DenseDesign<F>;
    const std::string name = std::string("dense_") + entry_names[static_cast<int>(block_.entry)] + "_" +
                             exit_names[static_cast<int>(block_.exit)];
    add_kernel<Design>(Part::whole,
                       {.name = name, .source = "dense", .entry = block_.entry, .exit = block_.exit}, 1,
                       [&](int) {
                         auto& page = add_page<typename Design::Page>();
                         pack(page.expand, weights_.expand);
                         pack(page.contract, weights_.contract);
                         pack(page.qkv, weights_.qkv);
                         pack(page.output, weights_.output);
                         pack(page.ffn_gain, weights_.ffn_gain);
                         pack(page.attention_gain, weights_.attention_gain);
                         pack(page.attention, weights_, 0);
                         if (block_.entry == Entry::lift) pack(page.lift, weights_.lift);
                         if (block_.entry == Entry::merge) pack(page.up, weights_.up);
                         if (block_.entry == Entry::last_merge) pack(page.up_gain, weights_.up_gain);
                         if (!weights_.skip_gain.empty()) pack(page.skip_gain, weights_.skip_gain);
                         if (block_.exit == Exit::head) pack(page.head, weights_.head);
                         if (block_.exit == Exit::down) pack(page.down, weights_.down);
                       });
  }

  template <int Channels>
  void grouped() {
    using Design = GroupedDesign<F, Channels>;
    constexpr int slice = Design::slice;
    const auto add_slice = [&](const Matrices<E4m3>& matrix, Corner corner, std::span<const Half> gain = {}) {
      auto& page = add_page<typename Design::SlicePage>();
      pack(page.matrix, matrix, corner);
      if (!gain.empty()) pack(page.gain, gain, corner.output);
    };
    const KernelForm form{
        .name = "grouped_" + std::to_string(Channels), .source = "grouped", .channels = Channels};
    add_kernel<Design>(Part::whole, form, Design::shape.teams, [&](int team) {
      const int first = team * slice;
      if (block_.entry == Entry::merge) {
        add_slice(weights_.up, {.output = first});
        add_slice(weights_.up, {.input = Channels, .output = first}, weights_.skip_gain);
      }
      for (int group = first / 32; group < (first + slice) / 32; ++group) {
        auto& page = add_page<typename Design::GroupPage>();
        pack(page.expand, weights_.expand, {.group = group});
        pack(page.contract, weights_.contract, {.group = group});
      }
      add_slice(weights_.combine, {.output = first}, weights_.ffn_gain);
      for (int head = first / head_width; head < (first + slice) / head_width; ++head) {
        auto& page = add_page<typename Design::HeadPage>();
        pack(page.qkv, weights_.qkv, {.output = head * head_columns});
        pack(page.attention, weights_, head);
      }
      add_slice(weights_.output, {.output = first}, weights_.attention_gain);
      if (block_.exit == Exit::down) {
        add_slice(weights_.down, {.output = 2 * first});
        add_slice(weights_.down, {.output = 2 * first + slice});
      }
    });
  }

  void project(Part part, const Matrices<E4m3>& matrix, std::span<const Half> skip_gain = {}) {
    using Design = ProjectDesign<F>;
    KernelForm form{.source = "project", .channels = Design::slice};
    if (block_.kind == BlockKind::merge_only) form.name = "project_merge", form.entry = Entry::merge;
    add_kernel<Design>(part, form, matrix.outputs / Design::slice,
                       [&](int slice) { add_columns<typename Design::Page>(matrix, slice); });
    packed_.kernels.back().gains_offset = packed_.bytes.size();
    for (int first = 0; std::cmp_less(first, skip_gain.size()); first += Design::slice) {
      pack(append<Gains<F, Design::slice>>(), skip_gain, first);
    }
  }

  void split() {
    using Groups = SplitGroupsDesign<F>;
    using Attention = SplitAttentionDesign<F>;
    add_kernel<Groups>(Part::groups, {.source = "split_groups"}, weights_.expand.groups, [&](int group) {
      add_columns<typename Groups::MixPage>(weights_.mix, group);
      for (int first = 0; first < Groups::hidden; first += hidden_width) {
        auto& page = add_page<typename Groups::HiddenPage>();
        pack(page.expand, weights_.expand, {.group = group, .output = first});
        pack(page.contract, weights_.contract, {.group = group, .input = first});
      }
    });
    project(Part::contract, weights_.combine, weights_.ffn_gain);
    add_kernel<Attention>(Part::attention, {.source = "split_attention"}, block_.heads(), [&](int head) {
      add_columns<typename Attention::Page>(weights_.qkv, head);
      pack(add_page<HeadConstants<F>>(), weights_, head);
    });
    project(Part::output, weights_.output, weights_.attention_gain);
    if (block_.exit == Exit::down) project(Part::down, weights_.down);
  }

  void global() {
    using Heads = GlobalHeadsDesign<F>;
    project(Part::expand, weights_.expand);
    project(Part::contract, weights_.contract, weights_.ffn_gain);
    add_kernel<Heads>(Part::heads, {.source = "global_heads"}, block_.heads(), [&](int head) {
      add_columns<typename Heads::Page>(weights_.qkv, head);
      add_page<typename Heads::TauPage>().tau = packed_tau(weights_, head);
    });
    add_kernel<GlobalAttentionDesign<F>>(Part::attention, {.source = "global_attention"}, block_.heads(),
                                         [](int) {});
    project(Part::output, weights_.output, weights_.attention_gain);
  }

  const Block& block_;
  const BlockWeights& weights_;
  PackedBlock packed_;
  std::size_t stream_start_ = 0;
};

}  // namespace

PackedBlock pack_block(Family family, const Block& block, const BlockWeights& weights) {
  switch (family) {
    case Family::ampere: return BlockPacker<Family::ampere>(block, weights).pack_all();
    case Family::ada: return BlockPacker<Family::ada>(block, weights).pack_all();
    case Family::hopper: return BlockPacker<Family::hopper>(block, weights).pack_all();
    case Family::rdna3: return BlockPacker<Family::rdna3>(block, weights).pack_all();
    case Family::nvidia_halves: return BlockPacker<Family::nvidia_halves>(block, weights).pack_all();
    case Family::nvidia_plain: return BlockPacker<Family::nvidia_plain>(block, weights).pack_all();
    case Family::rdna4_halves: return BlockPacker<Family::rdna4_halves>(block, weights).pack_all();
    case Family::plain: return BlockPacker<Family::plain>(block, weights).pack_all();
    case Family::rdna4: break;
  }
  return BlockPacker<Family::rdna4>(block, weights).pack_all();
}

}  // namespace relume::gpu
