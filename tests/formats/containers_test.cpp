// The binary containers, and how a container is told from its content.

#include <algorithm>

#include "base/sha256.hpp"
#include "formats/fixtures.hpp"
#include "model/formats/binary.hpp"
#include "model/formats/stored.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t;

constexpr uint64_t huge = ~uint64_t{0} - 3;  // overflows when an offset is added

std::string tiny_dll() { return dll_of({{"WEIGHTS_HT", blob_of(tiny_records())}}); }

std::string tiny_flat() {
  std::string flat;
  for (const NamedBytes& record : tiny_records()) flat += record.content;
  return flat;
}

TEST(Containers, AllGiveTheSameModelWhateverTheirName) {
  const TemporaryFolder folder;
  const std::vector<std::pair<Container, std::string>> files{{Container::dll, tiny_dll()},
                                                             {Container::blob, blob_of(tiny_records())},
                                                             {Container::indexed, indexed_of(tiny_records())},
                                                             {Container::flat, tiny_flat()}};
  for (const auto& [container, content] : files) {
    save(folder / "model.safetensors", content);
    const StoredModel stored = read_model(folder / "model.safetensors");
    EXPECT_EQ(stored.container, container);
    EXPECT_TRUE(stored.model == tiny_model()) << name_of(container);
    EXPECT_EQ(stored.dll_version, container == Container::dll ? "310.9.16.2" : "");
  }
}

TEST(Containers, AFlatModelMayStartLikeAnotherFormat) {
  for (const char* start : {"MZ", "{\"", "PK\x03\x04"}) {
    EXPECT_EQ(load_bytes(tiny_flat().replace(0, std::strlen(start), start)).topology, Topology::tiny());
  }
}

TEST(Containers, EveryCutOffFileIsRefused) {
  for (const std::string& file :
       {dll_of({{"WEIGHTS_HT", blob_of(tiny_records())}}), blob_of(tiny_records()),
        indexed_of(tiny_records()), content_of(data_file("models/tiny-version1.safetensors"))}) {
    for (std::size_t size = 0; size < file.size() - 200; size += 1 + size / 16) {
      expect_refused(file.substr(0, size), size > 32 ? "cut off" : "");
    }
  }
}

TEST(Containers, WhatIsNoModelIsNamed) {
  expect_refused("", "empty");
  expect_refused("\x89PNG\r\n", "not a model");
  expect_refused(tiny_flat() + "x", "no flat model's size");
  expect_refused("PK\x03\x04....", "archive");
  expect_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS");
  expect_refused("{}", "by its path");

  const TemporaryFolder folder;
  const auto expect_path_refused = [](const std::filesystem::path& path, const std::string& cause) {
    expect_one_line(failure_of([&] { load_model(path); }), printable_path(path), cause);
  };
  expect_path_refused(folder / "no\nsuch.dll", "No such file");
  expect_path_refused(folder.path(), "no manifest.json");
  save(folder / "dlssnr.bin", "");
  resize_file(folder / "dlssnr.bin", 147'756'560);
  expect_path_refused(folder / "dlssnr.bin", "give nvngx_dlssnr.dll instead");
}

TEST(Inventory, OrderDoesNotMatter) {
  Parts records = tiny_records();
  std::ranges::reverse(records);
  EXPECT_TRUE(load_bytes(blob_of(records)) == tiny_model());
}

TEST(Inventory, NamesTheRecordAtFault) {
  const auto expect_change_refused = [](const std::function<void(Parts&)>& change, const std::string& cause) {
    Parts records = tiny_records();
    change(records);
    expect_refused(blob_of(records), cause);
    expect_refused(indexed_of(records), cause);
  };
  expect_change_refused([](Parts& records) { records.erase(records.begin() + 2); },
                        "\"block2.layer0.layer\" of the tiny network is missing");
  expect_change_refused([](Parts& records) { records.push_back(records[1]); }, "is repeated");
  expect_change_refused([](Parts& records) { records[1].name += "\n"; },
                        "\"block1.layer0.layer\\x0a\" at offset");
  expect_change_refused([](Parts& records) { records[1].content += records[1].content; },
                        "has 45440 bytes; in the tiny network it has 22720");
  expect_change_refused([](Parts& records) { records.resize(2000, {"block", ""}); },
                        "more than 1024 records");
}

TEST(Blob, OneRecordParsesAndFailsTheInventory) {
  const std::string blob = blob_of({{"block70.layer0.blend_scale", "\xEB\x39"}});
  EXPECT_EQ(sha256(formats::text_bytes(blob)),
            "b60fed90f10981294ea3f3c2d3772d03be315da75f69d89698f48c4b4f6337d5");
  expect_refused(blob, "\"block0.layer0.layer\" of the full network is missing");
}

// The first record's fields.
constexpr std::size_t name_length = 8, body_length = 35, body_length_again = 43, payload_length = 51;
constexpr std::size_t device_tag = 59, rank = 63 + 21696 + 8, extent = rank + 8;

TEST(Blob, EveryLengthIsChecked) {
  const std::string blob = blob_of(tiny_records());
  const auto expect_patch_refused = [](const std::string& damaged, const std::string& cause) {
    expect_refused(dll_of({{"WEIGHTS_HT", damaged}}), cause);
  };
  expect_patch_refused(patched<uint64_t>(blob, 0, blob.size() + 1), "state their size");
  expect_patch_refused(blob + '\0', "state their size");
  expect_patch_refused(patched<uint64_t>(blob, name_length, 0), "offset 8 has a name of 0 bytes");
  expect_patch_refused(patched<uint64_t>(blob, name_length, 256), "a name of 256 bytes");
  expect_patch_refused(patched<uint64_t>(blob, body_length, 7), "at offset 8 states two lengths");
  expect_patch_refused(patched<uint64_t>(patched<uint64_t>(blob, body_length, huge), body_length_again, huge),
                       "but takes 21736");
  expect_patch_refused(patched<uint64_t>(blob, payload_length, huge),
                       "\"block0.layer0.layer\" at offset 8 takes");
  expect_patch_refused(patched<uint64_t>(blob, rank, 9), "has rank 9");
}

TEST(Blob, TagsExtentsAndRankAreFree) {
  std::string blob = patched<uint32_t>(patched<uint32_t>(blob_of(tiny_records()), device_tag, 7), extent, 0);
  blob.insert(extent, 4, '\1');
  blob = patched<uint64_t>(patched<uint64_t>(blob, 0, blob.size()), rank, 2);
  blob = patched<uint64_t>(patched<uint64_t>(blob, body_length, 21740), body_length_again, 21740);
  EXPECT_TRUE(load_bytes(blob) == tiny_model());
}

TEST(Indexed, EveryLengthIsChecked) {
  const std::string file = indexed_of(tiny_records());
  expect_refused(patched<uint32_t>(file, 8, 7), "cut off or damaged");
  expect_refused(patched<uint32_t>(file, 12, 0xFFFFFFFF), "the index");
  expect_refused(patched<uint32_t>(file, 12, 0), "the index");
  expect_refused(patched<uint64_t>(file, 36, huge), "record \"block0.layer0.layer\"");
  expect_refused(patched<uint64_t>(file, 44, huge), "record \"block0.layer0.layer\"");
}

TEST(Dll, OtherProgramsAndDamagedHeadersAreRefused) {
  const std::string dll = tiny_dll();
  constexpr std::size_t optional = 0x58, second_section = optional + 240 + 40, root_entry = 0x400 + 16;
  expect_refused(dll_of({{"WEIGHTS_H", "x"}, {"WEIGHTS_HT2", "x"}}), "no resource WEIGHTS_HT");
  expect_refused(patched<uint32_t>(dll, optional + 108, 2), "no resource WEIGHTS_HT");
  expect_refused(patched<uint32_t>(dll, 0x40, 0), "no PE signature");
  expect_refused(patched<uint32_t>(dll, 0x3C, 0xFFFFFFFF), "cut off");
  expect_refused(patched<uint16_t>(dll, 0x44, 0x14C), "no 64-bit");
  expect_refused(patched<uint16_t>(dll, 0x46, 0xFFFF), "section table");
  expect_refused(patched<uint32_t>(dll, optional + 128, 0x4000), "lies in no section");
  expect_refused(patched<uint32_t>(dll, second_section + 20, 0xFFFFFFF0), "cut off");
  expect_refused(patched<uint32_t>(dll, root_entry + 4, 0x10), "fewer than three levels");

  const std::size_t language = dll.find(little_endian<uint32_t>(0x10000) + little_endian<uint32_t>(1031)) + 4;
  expect_refused(patched<uint32_t>(dll, language + 4, 0x80000000), "more than three levels");  // a loop
  const std::size_t leaf = language - 32;
  expect_refused(patched<uint32_t>(dll, leaf + 4, 0xFFFFFFFF), "resource WEIGHTS_HT lies in no section");
}

TEST(Dll, ASignatureAtTheEndOrADamagedVersionChangesNothing) {
  EXPECT_TRUE(load_bytes(tiny_dll() + std::string(10000, 's')) == tiny_model());
  EXPECT_TRUE(load_bytes(patched<uint32_t>(tiny_dll(), 0x400 + 28, 0xFFFFFFFF)) == tiny_model());
}

TEST(Dll, TheSmallNetworkIsTakenOnRequest) {
  Parts small;
  for (const RecordLayout& layout : record_layouts(Topology::small())) {
    small.push_back({layout.name, std::string(layout.bytes, '\x11')});
  }
  const std::string both =
      dll_of({{"WEIGHTS_CC_SMALL_FP8", blob_of(small)}, {"WEIGHTS_HT", blob_of(tiny_records())}});
  const auto load = [](const std::string& file, NetworkChoice choice) {
    return load_model(formats::text_bytes(file), "dll", choice).topology;
  };
  EXPECT_EQ(load(both, NetworkChoice::automatic), Topology::tiny());
  EXPECT_EQ(load(both, NetworkChoice::small), Topology::small());
  expect_one_line(failure_of([&] { load(both, NetworkChoice::full); }), "dll",
                  "the tiny network, not the full one");
  expect_one_line(failure_of([&] { load(tiny_dll(), NetworkChoice::small); }), "dll", "only some builds");
  expect_one_line(failure_of([&] { load(tiny_flat(), NetworkChoice::small); }), "dll", "not the small one");
}

TEST(Saving, EveryContainerKeepsEveryByte) {
  const TemporaryFolder folder;
  std::string flat = tiny_flat();
  flat[8200] = 'p';  // padding
  save(folder / "0.flat", flat);
  save_model(folder / "1.safetensors", read_model(folder / "0.flat"));
  save_model(folder / "2.DLL", read_model(folder / "1.safetensors"));
  save_model(folder / "3.flat", read_model(folder / "2.DLL"));
  EXPECT_TRUE(content_of(folder / "3.flat") == flat);
  EXPECT_EQ(content_of(folder / "2.DLL").substr(0x270, 8), blob_of(tiny_records()).substr(0, 8));
}

}  // namespace
}  // namespace relume::test
