#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace relume::formats {

// A value in a JSON document from outside. Whatever is missing or of the wrong type fails with
// Fault::format and the value's path, such as manifest.json["tensors"][3].
class JsonValue {
 public:
  JsonValue(const nlohmann::json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  [[nodiscard]] bool has(const std::string& key) const;
  JsonValue operator[](const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<JsonValue> items(std::size_t most) const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::vector<std::uint64_t> counts(std::size_t most) const;

 private:
  void expect(bool holds, std::string_view kind) const;

  const nlohmann::json* value_;
  std::string path_;
};

// Takes UTF-8, and UTF-16 with a byte-order mark, as Windows tools write it. Fails past 4 MiB.
// The result may be nested without limit, so it must not be copied or printed: both recurse.
nlohmann::json parse_json(Bytes text, std::string_view what);

}  // namespace relume::formats
