#include "backends/gpu/runtime/discovery.hpp"

#include <algorithm>
#include <cctype>

#include "backends/gpu/runtime/code_object.hpp"
#include "backends/gpu/runtime/driver.hpp"

namespace relume::gpu {
namespace {

void check(const Driver& driver, abi::Status status) {
  if (status != abi::success) {
    fail(Fault::no_device, "{} cannot describe its devices: {}", driver.name(), driver.describe(status));
  }
}

template <std::size_t length>
std::string text_of(const char (&field)[length]) {
  return printable({field, std::ranges::find(field, '\0')});
}

// Drivers leave an identifier that they do not know as zeros.
template <std::size_t length>
std::optional<std::array<std::uint8_t, length>> identifier_of(const std::uint8_t (&field)[length]) {
  if (std::ranges::count(field, 0) == length) return std::nullopt;
  return std::to_array(field);
}

std::string pci_address_of(const Driver& driver, int device) {
  char text[32] = {};
  if (driver.get_pci_address(text, sizeof text, device) != abi::success) return {};
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text_of(text);
}

void describe_cuda(const Driver& driver, DeviceInfo& info) {
  using enum abi::cuda::DeviceAttribute;
  int device = 0;
  check(driver, driver.cuda.get_device(&device, info.index));
  const auto attribute = [&](abi::cuda::DeviceAttribute which) {
    int value = 0;
    check(driver, driver.cuda.get_attribute(&value, which, device));
    return value;
  };
  char name[256] = {};
  check(driver, driver.cuda.get_name(name, sizeof name, device));
  check(driver, driver.cuda.get_memory_bytes(&info.memory_bytes, device));
  info.name = text_of(name);
  info.architecture = fmt::format("sm_{}{}", attribute(major), attribute(minor));
  info.compute_units = attribute(multiprocessors);
  info.integrated = attribute(integrated) != 0;
  info.pci_address = pci_address_of(driver, device);

  std::uint8_t uuid[16] = {};
  if (driver.cuda.get_uuid(uuid, device) == abi::success) info.uuid = identifier_of(uuid);
#ifdef _WIN32  // elsewhere the call fails, which debugging tools report as an error
  std::uint8_t luid[8] = {};
  unsigned node_mask = 0;
  if (driver.cuda.get_luid(luid, &node_mask, device) == abi::success) info.luid = identifier_of(luid);
#endif
}

void describe_hip(const Driver& driver, DeviceInfo& info) {
  abi::hip::DeviceProperties properties{};
  check(driver, driver.hip.get_properties(&properties, info.index));
  check(driver, driver.hip.get_runtime_version(&info.runtime_version));
  info.name = text_of(properties.name);
  const std::string with_features = text_of(properties.architecture);
  info.architecture = with_features.substr(0, with_features.find(':'));
  // On RDNA, whose waves have 32 lanes, HIP counts workgroup processors: two compute units each.
  info.compute_units = properties.multiprocessors * (properties.wave_size == 32 ? 2 : 1);
  info.memory_bytes = properties.memory_bytes;
  info.integrated = properties.integrated != 0;
  info.pci_address = pci_address_of(driver, info.index);
  info.uuid = identifier_of(properties.uuid);
  info.luid = identifier_of(properties.luid);
}

std::string why_unusable(const Driver& driver, const DeviceInfo& info) {
  const bool is_cuda = driver.is_cuda();
  if (find_code_object(embedded_code_objects(), info.architecture) != nullptr) {
    if (!is_cuda || info.driver_version >= 1000 * RELUME_NVCC_MAJOR) return {};
    return fmt::format("the driver is for CUDA {}.{}, and these kernels are from CUDA {}{}",
                       info.driver_version / 1000, info.driver_version % 1000 / 10, RELUME_NVCC_MAJOR,
                       RELUME_NVCC_MAJOR == 13 ? ", so they need driver 580 or later" : "");
  }
  std::string offered;
  for (const CodeObject& object : embedded_code_objects()) {
    if (object.architecture.starts_with("sm_") != is_cuda) continue;
    offered += fmt::format("{}{}", offered.empty() ? "" : ", ", object.architecture);
  }
  if (offered.empty()) {
    return fmt::format("no kernels for {}: this build has none for {}, which need {}", info.architecture,
                       is_cuda ? "CUDA" : "HIP", is_cuda ? "nvcc" : "clang-22");
  }
  return fmt::format("no kernels for {}: this build has {}", info.architecture, offered);
}

DeviceInfo describe(const Driver& driver, int index) {
  DeviceInfo info{.is_gpu = true, .index = index};
  info.id = fmt::format("{}:{}", driver.is_cuda() ? "cuda" : "hip", index);
  try {
    check(driver, driver.get_driver_version(&info.driver_version));
    (driver.is_cuda() ? describe_cuda : describe_hip)(driver, info);
    info.unusable = why_unusable(driver, info);
  } catch (const Failure& failure) {
    info.unusable = failure.what();  // one broken device must not hide the others
  }
  return info;
}

}  // namespace

DeviceList list_gpus(Api api) {
  DeviceList list;
  try {
    const Driver& driver = system_driver(api);
    int count = 0;
    const abi::Status status = driver.count_devices(&count);
    if (status != abi::no_device) check(driver, status);
    for (int index = 0; index < count; ++index) list.devices.push_back(describe(driver, index));
    if (count == 0) list.why_empty = fmt::format("{} reports no device", driver.name());
  } catch (const Failure& failure) {
    list.why_empty = failure.what();
  }
  return list;
}

}  // namespace relume::gpu
