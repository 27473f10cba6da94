// An INI file that can be changed and saved with every other byte left as it was.
// No packaged library does that: inih only reads, and SimpleIni reformats the file and refuses UTF-16.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace relume::hosts {

class IniDocument {
 public:
  struct Entry {
    int line = 0;
    bool is_elsewhere = false;  // under another section's heading
    std::string name;           // empty if the line is not `name = value`; `value` then holds all of it
    std::string value;
  };

  // UTF-8, UTF-16 of either byte order, or Latin-1; with or without a BOM; with any line ends.
  explicit IniDocument(std::string_view bytes);

  [[nodiscard]] std::vector<Entry> entries(std::string_view section) const;

  // Changes the last such entry, in `section` or before the first heading, or else adds one.
  void set(std::string_view section, std::string_view name, std::string_view value);

  [[nodiscard]] std::string bytes() const;

 private:
  enum class Encoding { bytes, utf16_little, utf16_big };
  struct Line;

  void for_each_line(std::string_view section, const std::function<void(const Line&)>& visit) const;
  [[nodiscard]] std::string decode(std::u16string_view units) const;
  [[nodiscard]] std::u16string encode(std::string_view text) const;

  Encoding encoding_ = Encoding::bytes;
  std::string mark_;      // the BOM
  std::u16string units_;  // bytes or UTF-16 units; only names and values are ever converted
};

}  // namespace relume::hosts
