#include "base/sha256.hpp"

#include <sha2.h>

#include <array>

namespace relume {

Sha256::Sha256() : state_(std::make_unique<SHA2_CTX>()) { SHA256Init(state_.get()); }
Sha256::~Sha256() = default;

void Sha256::add(Bytes bytes) {
  SHA256Update(state_.get(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

std::string Sha256::finish() {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> text{};
  return SHA256End(state_.get(), text.data());
}

std::string sha256(Bytes bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

}  // namespace relume
