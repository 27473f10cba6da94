#include "backends/vulkan/pipeline_cache.hpp"

#include "backends/vulkan/shaders.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"

namespace relume::vulkan::compute {
namespace {

constexpr std::size_t digest_bytes = 64;
constexpr std::size_t most_bytes = 256 << 20;

std::size_t hash_of_shaders() {
  std::size_t hash = 0;
  for (const auto& [name, code] : embedded_shaders())
    hash = 31 * hash +
           std::hash<std::string_view>()({reinterpret_cast<const char*>(code.data()), code.size_bytes()});
  return hash;
}

}  // namespace

PipelineCache::PipelineCache(const Context& context)
    : context_(context),
      file_(cache_folder() / fmt::format("vulkan-{:04x}-{:04x}.bin", context.properties.vendorID,
                                         context.properties.deviceID)) {
  const std::string data = load();
  saved_bytes_ = data.size();
  const DeviceCalls& vk = context.vk();
  cache_ = make(vk.handle, vk.CreatePipelineCache, vk.DestroyPipelineCache,
                {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                 .initialDataSize = data.size(),
                 .pInitialData = data.data()},
                "make a pipeline cache");
}

std::string PipelineCache::digest_of(std::string_view data) const {
  static const std::size_t shaders = hash_of_shaders();
  Sha256 digest;
  digest.add(std::as_bytes(std::span(&shaders, 1)));
  digest.add(std::as_bytes(std::span(&context_.properties.driverVersion, 1)));
  digest.add(std::as_bytes(std::span(context_.properties.pipelineCacheUUID)));
  digest.add(std::as_bytes(std::span(data)));
  return digest.finish();
}

std::string PipelineCache::load() const try {
  const std::string content = read_file(file_, most_bytes);
  std::string data = content.substr(std::min(digest_bytes, content.size()));
  return content.starts_with(digest_of(data)) ? data : "";
} catch (const Failure&) {
  return "";
}

void PipelineCache::save() try {
  const std::scoped_lock lock(mutex_);
  const DeviceCalls& vk = context_.vk();
  std::size_t bytes = 0;
  check(vk.GetPipelineCacheData(vk.handle, handle(), &bytes, nullptr), "read its pipeline cache");
  if (bytes <= saved_bytes_) return;
  std::string data(bytes, '\0');
  check(vk.GetPipelineCacheData(vk.handle, handle(), &bytes, data.data()), "read its pipeline cache");
  data.resize(bytes);
  saved_bytes_ = bytes;
  std::filesystem::create_directories(file_.parent_path());
  const std::string content = digest_of(data) + data;
  write_file(file_, std::as_bytes(std::span(content)));
} catch (const std::runtime_error&) {
  return;
}

}  // namespace relume::vulkan::compute
