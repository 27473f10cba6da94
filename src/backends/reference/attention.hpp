#pragma once

#include <span>

#include "backends/reference/dot.hpp"
#include "model/block.hpp"

namespace relume::reference {

// Global blocks round the first sums of squares twice, through a float.
enum class LengthForm { window, global };

ExactHalf inverse_length(std::span<const ExactHalf, head_width> vector, LengthForm form);

// The attention weights' sum, in the order of the original's shuffles.
ExactHalf sum_of_64(std::span<const ExactHalf, window_tokens> values);

// One head's queries, keys and values, from its 96 channels of the projection.
struct Head {
  Codes queries;
  Codes keys;
  Codes values;
};

Head make_head(const Halves& projection, float tau, LengthForm form);

struct WindowAttention {
  Halves scores;
  Halves denominators;
  Codes weights;
  Codes output;
};

// Tokens are slots. `bias` is [query][key].
WindowAttention attend_in_window(const Head& head, const Halves& bias);

// These take one head's projection and give its 32 channels. The first is for whole rows of a grid that is
// `width` tokens wide, with the windows' corners moved up and left by `shift`.
Codes window_attention(const Halves& projection, int width, Shift shift, float tau, const Half* bias);
Codes global_attention(const Halves& projection, float tau);

}  // namespace relume::reference
