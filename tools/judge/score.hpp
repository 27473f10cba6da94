#pragma once

#include <string>

#include "base/files.hpp"
#include "plan/plan.hpp"

// How far a fast back end's tensor is from the exact one. A sum that differs in its last bit can land on
// the next E4M3 code, so a right block differs by 2 to 4 %, and a right head by 16 to 20 %.
namespace relume {

struct Score {
  double relative = 0;  // the norm of the difference over that of the exact tensor
  double rim = 0;       // the same, over the tokens within 4 of the edge
  double equal = 0;     // the share of equal values
  double psnr = 0;      // of the head only: of the colour residual as it is added to a picture
  bool finite = true;
};

Score score(const Tensor& tensor, Bytes fast, Bytes exact);

struct Verdict {
  std::string name;
  Score score;
  bool passed;
};

inline constexpr double segment_most_relative = 0.06;  // and on the rim
inline constexpr double segment_least_equal = 0.5;     // not asked of the head
Verdict judge_segment(const Tensor& tensor, Bytes fast, Bytes exact);

// These marks are set for the full network on synthetic weights and features.
inline constexpr double whole_most_relative = 0.25;
inline constexpr double whole_least_psnr = 42;
Verdict judge_whole(const Tensor& head, Bytes fast, Bytes exact);

std::string to_text(const Verdict& verdict);  // one line of a table

}  // namespace relume
