#pragma once

#include "command_line.hpp"

namespace relume::test {

// Makes clips with ffmpeg, and looks at them with ffmpeg alone.
class Video : public CommandLine {
 protected:
  void SetUp() override;

  std::string ffmpeg(const Words& arguments);
  void make(const std::string& name, const std::string& graph, const Words& options = {});
  // Coloured bars at 29.97 frames a second, with a tone.
  void film(const std::string& name, int frames, const Words& options = {},
            const std::string& size = "64x48");
  Outcome untouched(const Words& arguments) { return enhance(arguments + Words{"--intensity", "0"}); }

  std::string probe(const std::string& name, const std::string& entries, const std::string& streams = "v");
  std::vector<double> times(const std::string& name, const std::string& streams = "V:0");
  Words digests(const std::string& name, const Words& options = {});               // of each frame
  std::vector<int> colour_of(const std::string& name, const Words& decoder = {});  // RGB at the first pixel
  double likeness(const std::string& first, const std::string& second);  // of the first frames, as shown
};

template <class Number = int>
auto near(const std::vector<Number>& wanted, double tolerance) {
  return testing::Pointwise(testing::DoubleNear(tolerance), wanted);
}

}  // namespace relume::test
