#include "formats/fixtures.hpp"

#include <algorithm>
#include <array>

#include "base/sha256.hpp"
#include "model/formats/binary.hpp"
#include "model/formats/load.hpp"
#include "model/records.hpp"
#include "model/synthetic.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using formats::as_text;
using formats::text_bytes;

constexpr auto u16 = little_endian<std::uint16_t>;
constexpr auto u32 = little_endian<std::uint32_t>;
constexpr auto u64 = little_endian<std::uint64_t>;

std::string zeros(std::size_t count) { return std::string(count, '\0'); }

// Two types (data, version), each resource in German, and everything but the root at the end.
std::string resource_section(const Parts& resources, std::uint32_t address) {
  constexpr std::uint32_t flag = 0x80000000;
  const auto directory = [](std::size_t named, std::size_t numbered) {
    return zeros(12) + u16(named) + u16(numbered);
  };
  std::string section = zeros(32);
  const auto append = [&](const std::string& bytes) {
    section += bytes;
    return static_cast<std::uint32_t>(section.size() - bytes.size());
  };
  const auto languages_of = [&](const std::string& content) {
    const std::uint32_t leaf = append(u32(address + append(content)) + u32(content.size()) + zeros(8));
    return flag | append(directory(0, 1) + u32(1031) + u32(leaf));
  };

  std::string names = directory(resources.size(), 0);
  for (const auto& [name, content] : resources) {
    std::string wide = u16(name.size());
    for (const char letter : name) wide += u16(letter);
    names += u32(flag | append(wide));
    names += u32(languages_of(content));
  }
  const std::uint32_t data = append(names);
  const std::string version =
      zeros(40) + u32(0xFEEF04BD) + u32(0x10000) + u32(310 << 16 | 9) + u32(16 << 16 | 2);
  const std::uint32_t versions = append(directory(0, 1) + u32(1) + u32(languages_of(version)));
  return section.replace(0, 32,
                         directory(0, 2) + u32(10) + u32(flag | data) + u32(16) + u32(flag | versions));
}

}  // namespace

const Model& tiny_model() {
  static const Model model = synthetic_model(Topology::tiny(), 1);
  return model;
}

Parts tiny_records() {
  const std::vector<std::byte> flat = synthetic_flat_model(Topology::tiny(), 1);
  const Records records = split_flat(Topology::tiny(), flat);
  Parts parts;
  for (const RecordLayout& layout : record_layouts(Topology::tiny())) {
    parts.push_back({layout.name, std::string(as_text(records.contents[parts.size()]))});
  }
  return parts;
}

std::string blob_of(const Parts& records) {
  std::string body;
  for (const auto& [name, content] : records) {
    const std::size_t size = content.size();
    for (const std::string& piece : {u64(name.size()), name, u64(size + 40), u64(size + 40), u64(size),
                                     u32(1), content, zeros(8), u64(1), u32(size / 2)}) {
      body += piece;
    }
  }
  return u64(body.size() + 8) + body;
}

std::string indexed_of(const Parts& records) {
  std::string index;
  std::string data;
  for (const auto& [name, content] : records) {
    index += static_cast<char>(name.size()) + name + u64(data.size()) + u64(content.size());
    data += content;
  }
  return "DLSSNRW1" + u32(records.size()) + u32(16 + index.size()) + index + data;
}

std::string dll_of(const Parts& resources) {
  constexpr std::uint32_t address = 0x5000;
  const std::string section = resource_section(resources, address);
  std::string file = "MZ" + zeros(0x3A) + u32(0x40) + "PE" + zeros(2) + u16(0x8664) + u16(2) + zeros(12) +
                     u16(240) + zeros(2);
  file += u16(0x020B) + zeros(106) + u32(16) + zeros(16) + u32(address) + u32(section.size()) + zeros(104);
  file += zeros(12) + u32(0x1000) + u32(0x200) + u32(0x200) + zeros(16);
  file += zeros(12) + u32(address) + u32(section.size()) + u32(0x400) + zeros(16);
  file.resize(0x400);
  return file + section;
}

std::string write_stages(const Parts& records, const std::filesystem::path& stages) {
  std::array<std::string, 2> contents;
  std::string tensors;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const auto& [name, content] = records[index];
    const int stage = index < 2 ? 0 : 1;
    tensors += fmt::format(R"({}{{"name":"{}","stage":"stage{}","stageOffset":{},"byteLength":{}}})",
                           index == 0 ? "" : ",\n", name, stage, contents[stage].size(), content.size());
    contents[stage] += content;
  }
  std::filesystem::create_directories(stages);
  const auto write_stage = [&](int stage) {
    save(stages / fmt::format("part{}.bin", stage), contents[stage]);
    std::string digest = sha256(text_bytes(contents[stage]));
    if (stage == 0) std::ranges::transform(digest, digest.begin(), toupper);
    return fmt::format(R"({{"id":"stage{0}","file":"part{0}.bin","packedByteLength":{1},"sha256":"{2}"}})",
                       stage, contents[stage].size(), digest);
  };
  return fmt::format("{{\"totals\":{{\"blockCount\":5}},\n\"stages\":[{},\n{}],\n\"tensors\":[{}]}}\n",
                     write_stage(0), write_stage(1), tensors);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

Model load_bytes(const std::string& file) { return load_model(text_bytes(file), "the.file"); }

void expect_refused(const std::string& file, const std::string& cause) {
  expect_one_line(failure_of([&] { load_bytes(file); }), "the.file", cause);
}

void expect_one_line(const std::string& message, const std::string& name, const std::string& cause) {
  EXPECT_TRUE(message.starts_with(name + ": ")) << message << "\ndoes not start with " << name;
  EXPECT_NE(message.find(cause), std::string::npos) << message << "\nlacks: " << cause;
  EXPECT_EQ(message, printable(message));
}

}  // namespace relume::test
