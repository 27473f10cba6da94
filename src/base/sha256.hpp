#pragma once

#include <memory>
#include <string>

#include "base/files.hpp"

struct _SHA2_CTX;  // NOLINT(bugprone-reserved-identifier): libmd's name

namespace relume {

class Sha256 {
 public:
  Sha256();
  ~Sha256();

  void add(Bytes bytes);
  [[nodiscard]] std::string finish();  // 64 lower-case hexadecimal digits

 private:
  std::unique_ptr<_SHA2_CTX> state_;
};

std::string sha256(Bytes bytes);

}  // namespace relume
