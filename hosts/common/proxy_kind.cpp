#include "common/proxy_kind.hpp"

namespace relume::hosts {

// Both hold their log's banner. A mod that only reads such logs has no use for HIP.
ProxyKind proxy_kind(Bytes library) {
  const std::string_view content(reinterpret_cast<const char*>(library.data()), library.size());
  const auto holds = [&](std::string_view text) { return content.find(text) != std::string_view::npos; };
  if (!content.starts_with("MZ") || !holds("dlssnr_amd")) return ProxyKind::other;
  if (holds("(build relume) loaded into")) return ProxyKind::relume;
  return holds("amdhip64") ? ProxyKind::dlssnr_on_amd : ProxyKind::other;
}

}  // namespace relume::hosts
