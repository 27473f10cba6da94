// Tells whose proxy DLL a file or a loaded module is by its content, since all go by the system's names.
#pragma once

#include "base/files.hpp"

namespace relume::hosts {

enum class ProxyKind { other, relume, dlssnr_on_amd };

ProxyKind proxy_kind(Bytes library);

}  // namespace relume::hosts
