#include "model/formats/json.hpp"

#include <cmath>

#include "model/formats/binary.hpp"

namespace relume::formats {
namespace {

constexpr std::size_t largest_document = std::size_t{4} << 20;

std::u16string utf16_units(Bytes text, bool big_endian) {
  std::u16string units;
  for (std::size_t offset = 2; offset + 1 < text.size(); offset += 2) {
    const auto unit = integer_at<std::uint16_t>(text, offset, "");
    units += static_cast<char16_t>(big_endian ? std::rotl(unit, 8) : unit);
  }
  return units;
}

}  // namespace

void JsonValue::expect(bool holds, std::string_view kind) const {
  if (!holds) fail(Fault::format, "{} must be {}", path_, kind);
}

bool JsonValue::has(const std::string& key) const {
  return value_->contains(key) && !(*value_)[key].is_null();
}

JsonValue JsonValue::operator[](const std::string& key) const {
  expect(value_->is_object(), "an object");
  if (!value_->contains(key)) fail(Fault::format, "{} lacks {}", path_, quote(key));
  return {(*value_)[key], fmt::format("{}[{}]", path_, quote(key))};
}

std::vector<std::string> JsonValue::keys() const {
  expect(value_->is_object(), "an object");
  std::vector<std::string> keys;
  for (const auto& member : value_->items()) keys.push_back(member.key());
  return keys;
}

std::vector<JsonValue> JsonValue::items(std::size_t most) const {
  expect(value_->is_array() && value_->size() <= most, fmt::format("a list of at most {} items", most));
  std::vector<JsonValue> items;
  for (const nlohmann::json& item : *value_)
    items.emplace_back(item, fmt::format("{}[{}]", path_, items.size()));
  return items;
}

const std::string& JsonValue::text() const {
  expect(value_->is_string(), "a string");
  return value_->get_ref<const std::string&>();
}

std::uint64_t JsonValue::count() const {
  if (value_->is_number_unsigned()) return value_->get<std::uint64_t>();
  // Some writers know only floating point, and spell 2 as 2.0.
  const double number = value_->is_number() ? value_->get<double>() : -1;
  expect(number >= 0 && number <= 0x1p53 && number == std::floor(number), "a whole number, 0 or more");
  return static_cast<std::uint64_t>(number);
}

std::vector<std::uint64_t> JsonValue::counts(std::size_t most) const {
  std::vector<std::uint64_t> counts;
  for (const JsonValue& item : items(most)) counts.push_back(item.count());
  return counts;
}

nlohmann::json parse_json(Bytes text, std::string_view what) {
  if (text.size() > largest_document) {
    fail(Fault::format, "{} has {} bytes; the limit is {}", what, text.size(), largest_document);
  }
  try {
    const bool big_endian = has_text_at(text, 0, "\xFE\xFF");
    if (big_endian || has_text_at(text, 0, "\xFF\xFE")) {
      return nlohmann::json::parse(utf16_units(text, big_endian));
    }
    return nlohmann::json::parse(as_text(text));
  } catch (const nlohmann::json::parse_error& error) {
    fail(Fault::format, "{} is not valid JSON, near byte {}", what, error.byte);
  } catch (const nlohmann::json::out_of_range&) {
    fail(Fault::format, "{} holds a number that is too large", what);
  }
}

}  // namespace relume::formats
