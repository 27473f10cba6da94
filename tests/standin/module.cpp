#include "standin/module.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "standin/fibers/registry.hpp"
#include "standin/status.hpp"

namespace relume {
namespace {

std::vector<emulation::CompiledKernel>& compiled_kernels() {
  static std::vector<emulation::CompiledKernel> kernels;
  return kernels;
}

}  // namespace

bool emulation::register_kernel(const CompiledKernel& kernel) {
  compiled_kernels().push_back(kernel);
  return true;
}

namespace standin {
namespace {

// The MessagePack note that the real loader reads too.
nlohmann::json read_metadata(const std::uint8_t* image) {
  constexpr int code_object_version_5 = 3;
  constexpr Elf64_Word metadata_note = 32;
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
  require(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AMDGPU &&
              header.e_type == ET_DYN && header.e_ident[EI_ABIVERSION] == code_object_version_5,
          invalid_image);
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(image + header.e_phoff), header.e_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(image + segment.p_offset);
    const std::uint8_t* content = image + segment.p_offset + sizeof note + round_up(note.n_namesz, 4U);
    if (note.n_type == metadata_note) return nlohmann::json::from_msgpack(content, content + note.n_descsz);
  }
  throw Refusal{invalid_image};
}

}  // namespace

Module read_module(const void* image, int device, const std::string& architecture) {
  const nlohmann::json metadata = read_metadata(static_cast<const std::uint8_t*>(image));
  require(metadata.at("amdhsa.target") == "amdgcn-amd-amdhsa--" + architecture, no_binary_for_gpu);
  const std::string family = architecture.starts_with("gfx11") ? "rdna3" : "rdna4";

  Module module;
  for (const nlohmann::json& kernel : metadata.at("amdhsa.kernels")) {
    const std::string name = kernel.at(".name");
    const auto compiled = std::ranges::find_if(
        compiled_kernels(), [&](const auto& entry) { return entry.family == family && entry.name == name; });
    require(compiled != compiled_kernels().end(), invalid_image, name + " was not compiled for the CPU");
    const nlohmann::json& arguments = kernel.at(".args");
    require(arguments.size() == 1 && arguments[0].at(".size") == compiled->argument_bytes, invalid_image,
            name + " has hidden arguments, or others than on the CPU");
    require(kernel.at(".wavefront_size") == 32, invalid_image, name + " is not for waves of 32");
    module[name] = {name,
                    device,
                    compiled->argument_bytes,
                    kernel.at(".max_flat_workgroup_size"),
                    kernel.at(".group_segment_fixed_size"),
                    compiled->body};
  }
  return module;
}

}  // namespace standin
}  // namespace relume
