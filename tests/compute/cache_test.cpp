// The pipeline cache's file, behind a driver whose cache is whatever the test says.
#include <cstdlib>

#include "backends/vulkan/system.hpp"
#include "compute/fixture.hpp"

namespace relume::test {
namespace {

namespace fs = std::filesystem;

std::string handed_to_driver, held_by_driver;

class Cache : public Compute {
 protected:
  Cache() { setenv("XDG_CACHE_HOME", home.path().c_str(), 1); }
  ~Cache() override { unsetenv("XDG_CACHE_HOME"); }

  // What the driver is given at a start, after which it holds `compiled`.
  std::string start(const std::string& compiled, bool is_updated = false) {
    compute::Handles handles = compute::make_device(compute::physical_devices().at(info.index));
    handles.device.CreatePipelineCache = [](VkDevice, const VkPipelineCacheCreateInfo* given,
                                            const VkAllocationCallbacks*, VkPipelineCache*) {
      handed_to_driver.assign(static_cast<const char*>(given->pInitialData), given->initialDataSize);
      return VK_SUCCESS;
    };
    handles.device.GetPipelineCacheData = [](VkDevice, VkPipelineCache, std::size_t* bytes, void* data) {
      *bytes =
          data == nullptr ? held_by_driver.size() : held_by_driver.copy(static_cast<char*>(data), *bytes);
      return VK_SUCCESS;
    };
    static const auto real_properties = handles.gpu.instance.GetPhysicalDeviceProperties;
    if (is_updated) {
      handles.gpu.instance.GetPhysicalDeviceProperties = [](VkPhysicalDevice gpu,
                                                            VkPhysicalDeviceProperties* properties) {
        real_properties(gpu, properties);
        ++properties->driverVersion;
      };
    }
    const compute::Context context(handles);
    compute::PipelineCache cache(context);
    held_by_driver = compiled;
    cache.save();
    return handed_to_driver;
  }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(home / "relume"), {}}; }

  TemporaryFolder home;
};

TEST_F(Cache, TheNextStartGetsWhatWasCompiled) {
  EXPECT_EQ(start("first"), "");
  EXPECT_EQ(start("first and second"), "first");
  EXPECT_EQ(start("first and second"), "first and second");
}

TEST_F(Cache, ADamagedFileNeverReachesTheDriverAndIsReplaced) {
  start("pipelines");
  const fs::path file = files().at(0);
  const std::string whole = content_of(file);
  for (const std::string& damaged : {whole.substr(0, whole.size() - 1), whole.substr(0, 10), whole + "x",
                                     "x" + whole.substr(1), std::string()}) {
    save(file, damaged);
    EXPECT_EQ(start("pipelines"), "");
    EXPECT_EQ(content_of(file), whole);
  }
}

TEST_F(Cache, AnUpdatedDriverStartsAfreshInTheSameFile) {
  start("the old driver's");
  EXPECT_EQ(start("new", true), "");
  EXPECT_EQ(start("new", true), "new");
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(Cache, AFolderThatCannotBeMadeCostsOnlyTheCache) {
  save(home / "relume", "a file");
  EXPECT_EQ(start("pipelines"), "");
  EXPECT_EQ(content_of(home / "relume"), "a file");
}

}  // namespace
}  // namespace relume::test
