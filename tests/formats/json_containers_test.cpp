// Model folders and safetensors files.

#include <nlohmann/json.hpp>

#include "formats/fixtures.hpp"
#include "model/formats/stored.hpp"
#include "model/synthetic.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

class Folder : public testing::Test {
 protected:
  Model load(const std::string& manifest) const {
    save(folder_ / "manifest.json", manifest);
    return load_model(folder_.path());
  }
  void expect_change_refused(const std::string& from, const std::string& to, const std::string& cause) const {
    expect_one_line(failure_of([&] { load(replaced(manifest_, from, to)); }), folder_.path(), cause);
  }

  TemporaryFolder folder_;
  std::string manifest_ = write_stages(tiny_records(), folder_ / "model");
};

TEST_F(Folder, StagesLieInModelOrElseBesideTheManifest) {
  save(folder_ / "part0.bin", "model/ goes first");
  rename(folder_ / "model/part1.bin", folder_ / "part1.bin");
  EXPECT_TRUE(load(manifest_) == tiny_model());
  EXPECT_TRUE(load_model(folder_ / "manifest.json") == tiny_model());
}

TEST_F(Folder, TakesManifestsAsWindowsToolsWriteThem) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : manifest_) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& manifest :
       {"\xEF\xBB\xBF\r\n" + manifest_, little, big, replaced(manifest_, "part0", "model\\\\part0"),
        replaced(manifest_, ":21696}", ":21696.0,\"note\":[null]}")}) {
    EXPECT_TRUE(load(manifest) == tiny_model());
    EXPECT_TRUE(load_model(folder_ / "manifest.json") == tiny_model());
  }
}

TEST_F(Folder, ADamagedStageIsRefusedByItsDigest) {
  std::string stage = content_of(folder_ / "model/part1.bin");
  stage[100] ^= 1;
  save(folder_ / "model/part1.bin", stage);
  expect_one_line(failure_of([&] { load(manifest_); }), folder_.path(), "\"part1.bin\" is damaged");
}

TEST_F(Folder, StageFilesCannotLieOutside) {
  const std::string absolute = folder_ / "model/part0.bin";
  for (const std::string& file :
       {std::string("../model/part0.bin"), absolute, std::string("C:part0.bin"), std::string("\\\\part0.bin"),
        std::string("part0.bin\\u0000x"), std::string()}) {
    expect_change_refused("part0.bin", file, "inside the folder");
  }
}

TEST_F(Folder, NamesWhatIsWrong) {
  expect_change_refused("part0.bin", "gone.bin", "\"gone.bin\" is neither in model/");
  expect_change_refused("Length\":44416", "Length\":44417", "has 44416 bytes; the manifest says 44417");
  expect_change_refused("\"id\":\"stage1\"", "\"id\":\"stage0\"", "stage \"stage0\" is repeated");
  expect_change_refused("\"stage\":\"stage0\"", "\"stage\":\"other\"", "no such stage");
  expect_change_refused("Offset\":0", "Offset\":18446744073709551615", "cut off or damaged");
  expect_change_refused("Offset\":0", "Offset\":-1",
                        "[\"tensors\"][0][\"stageOffset\"] must be a whole number");
  expect_change_refused("Offset\":0", "Offset\":0.5", "must be a whole number");
  expect_change_refused("Offset\":0", "Offset\":1e999", "too large");
  expect_change_refused("\"tensors\"", "\"tensor\"", "lacks \"tensors\"");
  expect_change_refused("block0.", "block9.", "no part of the tiny network");
  expect_change_refused("]}\n", "", "not valid JSON");
  expect_change_refused("\"totals\"", std::string(5 << 20, ' ') + "\"totals\"", "the limit is");
  expect_change_refused("\"stage0\"", std::string(500'000, '[') + std::string(500'000, ']'),
                        "must be a string");
}

std::filesystem::path version1_fixture() { return data_file("models/tiny-version1.safetensors"); }

struct Safetensors {
  explicit Safetensors(const std::filesystem::path& path = version1_fixture()) {
    const std::string file = content_of(path);
    std::uint64_t size = 0;
    std::memcpy(&size, file.data(), sizeof size);
    header = nlohmann::json::parse(file.substr(8, size));
    data = file.substr(8 + size);
  }
  [[nodiscard]] std::string file() const {
    return little_endian<std::uint64_t>(header.dump().size()) + header.dump() + data;
  }

  nlohmann::json header;
  std::string data;
};

// The fixture was written by the first release. It must never be made again.
TEST(Safetensors, Version1KeepsLoading) {
  const StoredModel stored = read_model(version1_fixture());
  EXPECT_TRUE(stored.model == tiny_model());
  EXPECT_EQ(stored.notes.at("name"), "synthetic, seed 1");
}

TEST(Safetensors, TensorsHaveTheDocumentedNamesAndShapes) {
  const TemporaryFolder folder;
  const Topology topology{{1, 1, 1, 1, 1, 1}, 1, {1, 1, 1, 1, 1, 1}};
  const StoredModel stored{
      Container::flat, synthetic_model(topology, 3), {}, {{"licence", "CC0"}, {"x", "\"\n"}}};
  save_model(folder / "deep.safetensors", stored);
  const Safetensors file(folder / "deep.safetensors");
  const std::vector<std::pair<const char*, const char*>> expected{
      {"blocks.0.lift", "F16[16,32]"},
      {"blocks.0.expand", "F8_E4M3[1,32,128]"},
      {"blocks.0.tau", "F32[1]"},
      {"blocks.3.contract", "F8_E4M3[4,128,32]"},
      {"blocks.5.mix", "F8_E4M3[512,512]"},
      {"blocks.5.expand", "F8_E4M3[8,64,256]"},
      {"blocks.5.bias", "F16[16,64,64]"},
      {"blocks.5.down", "F8_E4M3[512,1024]"},
      {"blocks.6.contract", "F8_E4M3[1,4096,1024]"},
      {"blocks.6.qkv", "F8_E4M3[1024,3072]"},
      {"blocks.7.up", "F8_E4M3[1024,512]"},
      {"blocks.7.skip_gain", "F16[512]"},
      {"blocks.13.head", "F16[32,4]"},
      {"blend_scale", "F16[1]"}};
  for (const auto& [name, form] : expected) {
    EXPECT_EQ(file.header.at(name).at("dtype").get<std::string>() + file.header.at(name).at("shape").dump(),
              form);
  }
  const std::size_t qkv = file.header["blocks.0.qkv"]["data_offsets"][0];
  EXPECT_EQ(static_cast<std::uint8_t>(file.data[qkv + 5 * 96 + 7]),
            stored.model.blocks[0].qkv.row(0, 5)[7].bits);

  const StoredModel again = read_model(folder / "deep.safetensors");
  EXPECT_TRUE(again.model == stored.model);
  EXPECT_EQ(again.notes, stored.notes);
  expect_one_line(failure_of([&] { save_model(folder / "deep.flat", stored); }), folder / "deep.flat",
                  "custom");
  EXPECT_FALSE(exists(folder / "deep.flat"));
}

TEST(Safetensors, NamesWhatIsWrong) {
  const auto expect_change_refused = [](const char* pointer, const char* value, const std::string& cause) {
    Safetensors changed;
    changed.header[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
    expect_refused(changed.file(), cause);
  };
  expect_change_refused("/__metadata__", "null", "no relume model");
  expect_change_refused("/__metadata__/format", R"("pt")", "no relume model");
  expect_change_refused("/__metadata__/format", R"("dlssnr-weights-1")", "give nvngx_dlssnr.dll instead");
  expect_change_refused("/__metadata__/format_version", R"("3")", "format version \"3\"");
  expect_change_refused("/__metadata__/name", "3", "must be a string");
  expect_change_refused("/__metadata__/topology", R"("tiny")", "the topology is not valid JSON");
  expect_change_refused("/__metadata__/topology", R"("{\"down\":[1],\"bottom\":4294967297,\"up\":[1]}")",
                        "1 to 64");
  expect_change_refused("/__metadata__/topology", R"("{\"down\":[],\"bottom\":1,\"up\":[]}")",
                        "deepest level is 0");
  expect_change_refused("/blocks.2.tau", "null", "tensor blocks.2.tau is missing");
  expect_change_refused("/blocks.9.tau", "{}", "\"blocks.9.tau\" is no part");
  expect_change_refused("/blocks.2.tau/dtype", R"("I32")", "it must be F32");
  expect_change_refused("/blocks.2.qkv/shape", "[192,64]", "shape [192, 64]; it must be [64, 192]");
  expect_change_refused("/blend_scale/data_offsets", "[0,4]", "do not span");
  expect_change_refused("/blend_scale/data_offsets", "[18446744073709551615,1]", "do not span");
  expect_change_refused("/blend_scale/data_offsets", "[18446744073709551613,18446744073709551615]",
                        "cut off");
  expect_change_refused("/blend_scale/data_offsets", "[0,2]", "overlap");
  expect_refused(Safetensors().file() + "abc", "3 bytes follow");
  expect_refused(patched<std::uint32_t>(Safetensors().file(), 0, 0xFFFFFFFF), "the header");
}

}  // namespace
}  // namespace relume::test
