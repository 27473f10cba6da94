#include "clips.hpp"

#include <sstream>

namespace relume::test {

void Video::SetUp() {
  CommandLine::SetUp();
  if (run({"ffmpeg", "-version"}).status != 0) GTEST_SKIP() << "needs ffmpeg";
}

std::string Video::ffmpeg(const Words& arguments) {
  const Outcome outcome = run(Words{"ffmpeg", "-v", "error", "-y"} + arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return outcome.out;
}

void Video::make(const std::string& name, const std::string& graph, const Words& options) {
  // Tags do not get out of an input's graph.
  const std::size_t tags = graph.find(",setparams");
  const Words tagging = tags != std::string::npos ? Words{"-vf", graph.substr(tags + 1)} : Words{};
  ffmpeg(Words{"-f", "lavfi", "-i", graph.substr(0, tags)} + options + tagging + Words{"file:" + name});
}

void Video::film(const std::string& name, int frames, const Words& options, const std::string& size) {
  make(name,
       fmt::format("smptebars={}:r=30000/1001,trim=end_frame={}[out0];sine=d={}[out1]", size, frames,
                   frames / 30.0),
       options);
}

std::string Video::probe(const std::string& name, const std::string& entries, const std::string& streams) {
  const Words choice = streams.empty() ? Words{} : Words{"-select_streams", streams};
  return run(Words{"ffprobe", "-v", "error", "-show_entries", entries, "-of", "compact", "file:" + name} +
             choice)
      .out;
}

std::vector<double> Video::times(const std::string& name, const std::string& streams) {
  const std::string text = probe(name, "frame=best_effort_timestamp_time", streams);
  std::vector<double> found;
  for (std::size_t at = 0; (at = text.find("time=", at)) != std::string::npos;)
    found.push_back(std::strtod(&text[at += 5], nullptr));
  return found;
}

Words Video::digests(const std::string& name, const Words& options) {
  std::istringstream lines(ffmpeg(Words{"-i", name, "-map", "0:V:0", "-fps_mode", "passthrough"} + options +
                                  Words{"-f", "framemd5", "-"}));
  Words found;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) found.push_back(line.substr(line.size() - 32));
  }
  return found;
}

std::vector<int> Video::colour_of(const std::string& name, const Words& decoder) {
  const std::string pixels =
      ffmpeg(decoder + Words{"-i", name, "-frames:v", "1", "-sws_flags", "accurate_rnd+full_chroma_int",
                             "-pix_fmt", decoder.empty() ? "rgb24" : "rgba", "-f", "rawvideo", "-"});
  std::vector<int> codes;
  for (const unsigned char code : pixels.substr(0, decoder.empty() ? 3 : 4)) codes.push_back(code);
  return codes;
}

double Video::likeness(const std::string& first, const std::string& second) {
  for (const auto& [clip, picture] : {std::pair(first, "first.png"), {second, "second.png"}}) {
    ffmpeg({"-i", clip, "-frames:v", "1", "-update", "1", "-sws_flags", "accurate_rnd+full_chroma_int",
            picture});
  }
  return psnr("first.png", "second.png");
}

}  // namespace relume::test
