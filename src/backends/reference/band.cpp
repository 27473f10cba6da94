#include "backends/reference/band.hpp"

#include <cstring>

#include "backends/reference/attention.hpp"
#include "base/error.hpp"
#include "numerics/nonlinear.hpp"

namespace relume::reference {
namespace {

RELUME_VECTORISED Codes rounded(const Halves& map) { return to_codes(map); }

RELUME_VECTORISED Codes activated(const Halves& map) {
  return to_codes(each(map, [](ExactHalf value) { return activation(value); }));
}

RELUME_VECTORISED Halves scaled(Halves map, const std::vector<Half>& gains) {
  const Halves factors = to_halves(gains.data(), 1, map.channels);
  for (int token = 0; token < map.tokens; ++token) {
    for (int channel = 0; channel < map.channels; ++channel) {
      map[token][channel] = map[token][channel] * factors.values[channel];
    }
  }
  return map;
}

Halves times(const Codes& x, const Matrices<E4m3>& matrices, int group = 0) {
  return dot(x, matrices.row(group, 0), {x.tokens, matrices.outputs});
}

Map<Half> stored(const Halves& map) {
  return each(map, [](ExactHalf value) { return to_half(value); });
}

class BandRun {
 public:
  BandRun(const Step& step, const BlockWeights& weights, Band band, std::byte* arena,
          const ReferenceObserver& observer)
      : step_(step), block_(step.block), weights_(weights), band_(band), arena_(arena), observer_(observer) {}

  void run() const {
    const Halves input = enter();
    if (block_.kind == BlockKind::merge_only) return write(step_.output, band_, rounded(input));

    const Halves y = feed_forward(input);
    const Codes attended = attend(rounded(y));
    const Halves raw =
        add_product(scaled(carried(y), weights_.attention_gain), attended, weights_.output, 256);
    show("inner{}y", y);
    show("inner{}o", attended);
    show("block{}raw", raw);

    if (block_.exit == Exit::head) {
      return write(step_.output, band_,
                   stored(dot(raw, weights_.head.row(0, 0), {raw.tokens, head_channels})));
    }
    write(step_.output, band_, rounded(raw));
    if (step_.pooled) {
      const Codes means = pool(raw);
      show("pool{}", means, step_.pooled->grid, coarse_band());
      write(*step_.pooled, coarse_band(),
            block_.exit == Exit::down ? rounded(times(means, weights_.down)) : means);
    }
  }

 private:
  // Only blocks of 32 channels carry their skip connections unrounded.
  [[nodiscard]] Halves carried(const Halves& map) const {
    return block_.kind == BlockKind::dense ? map : to_halves(rounded(map));
  }

  // Level 6 cuts its long sums into parts.
  [[nodiscard]] Halves add_product(Halves start, const Codes& x, const Matrices<E4m3>& matrix,
                                   int part) const {
    const bool in_parts = block_.kind == BlockKind::global || block_.kind == BlockKind::merge_only;
    return dot_in_parts(x, matrix.row(0, 0), std::move(start), in_parts ? part : x.channels);
  }

  // The block's input, before it is rounded to E4M3.
  [[nodiscard]] Halves enter() const {
    if (block_.entry == Entry::plain) return read<E4m3>(step_.input, band_);
    if (block_.entry == Entry::lift) {
      const Halves features = read<Half>(step_.input, band_);
      Halves lifted = dot(features, weights_.lift.row(0, 0), {features.tokens, block_.channels});
      show("lift", lifted);
      return lifted;
    }
    const Halves coarse = read<E4m3>(step_.input, coarse_band());
    Halves merged = merge(block_.entry == Entry::last_merge ? scaled(coarse, weights_.up_gain)
                                                            : add_product({coarse.tokens, block_.channels},
                                                                          rounded(coarse), weights_.up, 256));
    show("merge{}raw", merged);
    if (observer_) show("merge{}", rounded(merged));
    return merged;
  }

  [[nodiscard]] Halves merge(const Halves& coarse) const {
    const Halves gains = to_halves(weights_.skip_gain.data(), 1, block_.channels);
    Halves map = read<E4m3>(*step_.skip, band_);
    for (int y = 0; y < band_.height; ++y) {
      for (int x = 0; x < step_.grid.width; ++x) {
        ExactHalf* token = map[y * step_.grid.width + x];
        const ExactHalf* below = coarse[y / 2 * step_.input.grid.width + x / 2];
        for (int channel = 0; channel < map.channels; ++channel) {
          token[channel] = fused_multiply_add(token[channel], gains.values[channel], below[channel]);
        }
      }
    }
    return map;
  }

  [[nodiscard]] Halves feed_forward(const Halves& input) const {
    const Codes x = rounded(input);
    Halves start = scaled(carried(input), weights_.ffn_gain);
    if (block_.kind == BlockKind::dense || block_.kind == BlockKind::global) {
      const Codes hidden = activated(times(x, weights_.expand));
      show("inner{}m", hidden);
      return add_product(std::move(start), hidden, weights_.contract, 1024);
    }

    // A grouped block's groups each read all of x; a split block's read their own slice of a mix of it.
    const bool split = block_.kind == BlockKind::split;
    const Codes mixed = split ? rounded(times(x, weights_.mix)) : Codes{};
    const Matrices<E4m3>& expand = weights_.expand;
    Codes all_hidden(x.tokens, expand.groups * expand.outputs);
    Codes contracted(x.tokens, block_.channels);
    for (int group = 0; group < expand.groups; ++group) {
      const Codes hidden = activated(
          times(split ? channels_of(mixed, group * expand.inputs, expand.inputs) : x, expand, group));
      set_channels(all_hidden, group * expand.outputs, hidden);
      set_channels(contracted, group * weights_.contract.outputs,
                   rounded(times(hidden, weights_.contract, group)));
    }
    show("inner{}m", all_hidden);
    return dot(contracted, weights_.combine.row(0, 0), std::move(start));
  }

  [[nodiscard]] Codes attend(const Codes& y) const {
    const Halves projection = add_product({y.tokens, 3 * block_.channels}, y, weights_.qkv, 512);
    show("inner{}z", projection);
    const Shift shift{block_.shift().x, (band_.top + block_.shift().y) % window_side};
    Codes attended(y.tokens, block_.channels);
#pragma omp parallel for schedule(dynamic) if (block_.heads() > 1)
    for (int head = 0; head < block_.heads(); ++head) {
      const Halves own = channels_of(projection, head * 3 * head_width, 3 * head_width);
      set_channels(attended, head * head_width,
                   block_.kind == BlockKind::global
                       ? global_attention(own, weights_.tau[head])
                       : window_attention(own, step_.grid.width, shift, weights_.tau[head],
                                          &weights_.bias[head * window_tokens * window_tokens]));
    }
    return attended;
  }

  // Surplus tokens at the right stay zero.
  [[nodiscard]] Codes pool(const Halves& raw) const {
    const int coarse_width = step_.pooled->grid.width;
    const ExactHalf quarter(0.25F);
    Halves means(coarse_band().height * coarse_width, raw.channels);
    for (int y = 0; y < band_.height; y += 2) {
      for (int x = 0; x < step_.grid.width; x += 2) {
        const int upper = y * step_.grid.width + x;
        const int lower = upper + step_.grid.width;
        ExactHalf* mean = means[y / 2 * coarse_width + x / 2];
        for (int channel = 0; channel < raw.channels; ++channel) {
          const auto pair = [&](int left) { return raw[left][channel] + raw[left + 1][channel]; };
          mean[channel] = (pair(upper) + pair(lower)) * quarter;
        }
      }
    }
    return rounded(means);
  }

  [[nodiscard]] Band coarse_band() const { return {band_.top / 2, band_.height / 2}; }

  static std::size_t offset_of_row(const Tensor& tensor, int row) {
    return tensor.offset + tensor.bytes() / tensor.grid.height * row;
  }

  template <class Stored>
  [[nodiscard]] Halves read(const Tensor& tensor, Band rows) const {
    return to_halves(reinterpret_cast<const Stored*>(arena_ + offset_of_row(tensor, rows.top)),
                     rows.height * tensor.grid.width, tensor.channels);
  }

  template <class Stored>
  void write(const Tensor& tensor, Band rows, const Map<Stored>& map) const {
    std::memcpy(arena_ + offset_of_row(tensor, rows.top), map[0], map.values.size() * sizeof(Stored));
  }

  template <class Stored>
  void show(std::string_view name, const Map<Stored>& map, Size grid, Band rows) const {
    if (!observer_) return;
    Tensor tensor{fmt::format(fmt::runtime(name), block_.number),
                  std::is_same_v<Stored, Half> ? TensorFormat::half : TensorFormat::e4m3, grid, map.channels};
    tensor.offset = offset_of_row(tensor, rows.top);
    observer_(tensor, std::as_bytes(std::span(map.values)));
  }
  void show(std::string_view name, const Codes& map) const { show(name, map, step_.grid, band_); }
  void show(std::string_view name, const Halves& map) const {
    if (observer_) show(name, stored(map), step_.grid, band_);
  }

  const Step& step_;
  const Block& block_;
  const BlockWeights& weights_;
  Band band_;
  std::byte* arena_;
  const ReferenceObserver& observer_;
};

}  // namespace

void run_band(const Step& step, const BlockWeights& weights, Band band, std::byte* arena,
              const ReferenceObserver& observer) {
  BandRun(step, weights, band, arena, observer).run();
}

}  // namespace relume::reference
