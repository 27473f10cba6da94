#include "d3d12/harness.hpp"

#include <fmt/core.h>
#include <relume/relume.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "files/picture_file.hpp"
#include "frame/curves.hpp"
#include "model/formats/safetensors.hpp"
#include "model/synthetic.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;

std::string quoted(const fs::path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace

std::string D3d12::program() { return quoted(build_folder() / "bin/relume"); }

double psnr(const Pixels& found, const Pixels& expected) {
  double sum = 0;
  for (int y = 0; y < expected.size.height; ++y) {
    for (int x = 0; x < expected.size.width; ++x) {
      const frame::Rgb error =
          found.values.at(y * found.size.width + x) - expected.values.at(y * expected.size.width + x);
      sum += error.r * error.r + error.g * error.g + error.b * error.b;
    }
  }
  return -10 * std::log10(sum / (3.0 * expected.size.area()));
}

int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

long long figure(const std::string& text, const std::string& word, int index) {
  std::size_t at = text.find(word + " ");
  while (index-- > 0) at = text.find(word + " ", at + 1);
  return std::stoll(text.substr(at + word.size()));
}

Model smallest_model() { return synthetic_model({{1}, 1, {1}}, 1); }

std::string read_text(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

D3d12::D3d12() {
  // Installing hashes the proxy, so it is done once.
  static const TemporaryFolder installed;
  if (!fs::is_empty(installed.path())) {
    copy(installed.path(), folder, fs::copy_options::recursive);
    return;
  }
  create_directories(folder / "plugins");
  for (const char* name : {"game.exe", "amd_fidelityfx_dx12.dll"})
    copy(windows_file("tests/bin") / name, folder);
  copy(folder / "amd_fidelityfx_dx12.dll", folder / "plugins/loader.dll");
  shell(program() + " model synth --seed 1 --topology tiny -o tiny.safetensors && " + program() +
        " install .");
  copy(folder, installed.path(), fs::copy_options::recursive);
}

std::string D3d12::shell(const std::string& command, int status) const {
  // To a file: a pipe would stay open in whatever Wine starts.
  const std::string line = fmt::format("cd {} && ({}) >../output 2>&1 </dev/null", quoted(folder), command);
  const int result = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  const std::string output = read_text(top / "output");
  EXPECT_EQ(WEXITSTATUS(result), status) << command << "\n" << output << log();
  return output;
}

void D3d12::configure(const std::string& settings) const {
  std::string lines = "Model=tiny.safetensors " + settings + " ";
  std::ranges::replace(lines, ' ', '\n');
  std::ofstream(folder / "relume.ini") << lines;
  shell("rm -rf relume.log dumps frame*.bin");
}

std::string D3d12::play(const std::string& script, const std::string& environment) const {
  return shell(fmt::format("OMP_NUM_THREADS=1 GPU_STANDIN_ARCH=gfx1201 {} timeout -s KILL 240 wine {} {}",
                           environment, game, script));
}

bool D3d12::add_radeon() const {
  copy(windows_file("tests/bin/amdhip64_7.dll"), folder);
  return exists(build_folder() / "kernels/gfx1201.co");
}

void D3d12::use_game(const std::string& name) {
  game = name;
  copy(windows_file("tests/bin") / game, folder, fs::copy_options::skip_existing);
}

void D3d12::save_model(const Model& weights) const {
  std::ofstream file(folder / "tiny.safetensors", std::ios::binary);
  formats::write_safetensors({.model = weights}, [&](Bytes part) {
    file.write(reinterpret_cast<const char*>(part.data()), std::ssize(part));
  });
}

Frame D3d12::frame(int number) const {
  const MappedFile file(folder / fmt::format("frame{}.bin", number));
  SavedFrame header{};
  std::memcpy(&header, file.bytes().data(), sizeof header);
  const frame::Format format = format_of(header.dxgi_format);
  const std::size_t pixel_bytes = frame::bytes_of(format);
  const Bytes shown = file.bytes().subspan(sizeof header, header.size.area() * pixel_bytes);
  const Bytes original = file.bytes().last(shown.size());
  const auto decode = [&](Bytes bytes, std::size_t index) {
    frame::Texel texel{};
    std::memcpy(&texel, &bytes[index * pixel_bytes], pixel_bytes);
    return frame::decode_colour(format, texel);
  };
  Frame result{{header.size}, {header.size}, std::ranges::equal(shown, original), true, header.milliseconds};
  for (std::size_t index = 0; index < header.size.area(); ++index) {
    result.shown.values.push_back(decode(shown, index).rgb);
    result.original.values.push_back(decode(original, index).rgb);
    result.keeps_alpha &= decode(shown, index).a == decode(original, index).a;
  }
  return result;
}

std::string D3d12::changes(int first) const {
  std::string letters;
  for (int number = first; exists(folder / fmt::format("frame{}.bin", number)); ++number)
    letters += frame(number).is_untouched ? '.' : '#';
  return letters;
}

std::vector<float> D3d12::dumped(const char* part, int job) const {
  const MappedFile file(folder / fmt::format("dumps/dlssnr_{}{}.raw", part, job));
  std::vector<float> values(file.bytes().size() / sizeof(float));
  std::memcpy(values.data(), file.bytes().data(), file.bytes().size());
  return values;
}

double D3d12::dumped_number(const char* key, int job) const {
  const std::string meta = read_text(folder / fmt::format("dumps/dlssnr_meta{}.json", job));
  return std::stod(meta.substr(meta.find(':', meta.find(fmt::format("\"{}\"", key))) + 1));
}

Pixels D3d12::dumped_pixels(const char* part, int job) const {
  Pixels pixels{
      {static_cast<int>(dumped_number("in_width", job)), static_cast<int>(dumped_number("in_height", job))}};
  const std::vector<float> values = dumped(part, job);
  for (std::size_t at = 0; at < values.size(); at += 3)
    pixels.values.push_back({values[at], values[at + 1], values[at + 2]});
  return pixels;
}

std::vector<int> D3d12::dumped_jobs() const {
  constexpr std::string_view start = "dlssnr_meta";
  std::set<int> jobs;
  for (const fs::path& file : fs::directory_iterator(folder / "dumps")) {
    const std::string name = file.filename();
    if (name.starts_with(start) && name.ends_with(".json")) jobs.insert(std::stoi(name.substr(start.size())));
  }
  return {jobs.begin(), jobs.end()};
}

std::vector<Pixels> D3d12::replay() const {
  shell("rm -rf replay && " + program() + " enhance dumps --model " + model +
        " --device cpu -o replay/####.exr");
  std::vector<Pixels> results;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder / "replay"), {})) {
    const files::Picture picture = files::read_picture(file);
    Pixels& pixels = results.emplace_back(picture.size());
    const auto values = picture.pixels<float>();
    for (std::size_t at = 0; at < values.size(); at += 4)
      pixels.values.push_back({values[at], values[at + 1], values[at + 2]});
    // An OpenEXR file is linear, whatever the frame was.
    if (dumped_number("encoding", std::stoi(file.stem())) != double{RELUME_ENCODING_DISPLAY}) continue;
    for (frame::Rgb& value : pixels.values) value = frame::each<frame::encode_srgb>(value);
  }
  return results;
}

void D3d12::expect_replay_matches(int count) const {
  const std::vector<Pixels> expected = replay();
  ASSERT_EQ(expected.size(), count) << log();
  for (int number = 0; number < count; ++number) {
    const Frame found = frame(number);
    EXPECT_GE(psnr(found.shown, expected[number]), 45) << "frame " << number;
    EXPECT_LT(psnr(found.original, expected[number]), 30) << "frame " << number;
    EXPECT_EQ(psnr(found.original, dumped_pixels("in", number + 1)), INFINITY) << "frame " << number;
  }
}

void D3d12::expect_same_frames(int first, int second) const {
  EXPECT_FALSE(frame(first).is_untouched) << "frame " << first << "\n" << log();
  EXPECT_EQ(psnr(frame(first).shown, frame(second).shown), INFINITY)
      << "frames " << first << " and " << second;
}

}  // namespace relume::test
