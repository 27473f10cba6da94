#include "common/ini.hpp"

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <optional>

#include "common/text.hpp"

namespace relume::hosts {
namespace {

using Units = std::u16string_view;
constexpr std::size_t nowhere = Units::npos;
constexpr Units blanks{u" \t\x1A\0", 4};

// The result still points into `text`, even when it is empty.
Units trim(Units text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_comment(Units text) {
  return text.starts_with(u';') || text.starts_with(u'#') || text.starts_with(u"//");
}

bool is_quote(char16_t unit) { return unit == u'"' || unit == u'\''; }

// What follows the equals sign, with its quotes and without its comment.
Units value_in(Units rest) {
  const Units text = trim(rest);
  if (!text.empty() && is_quote(text[0])) {
    if (const std::size_t close = text.find(text[0], 1); close != nowhere) return text.substr(0, close + 1);
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool starts_word = at == 0 || blanks.find(text[at - 1]) != nowhere;
    if (starts_word && is_comment(text.substr(at)) && (at > 0 || text[0] != u'/')) {
      return trim(text.substr(0, at));
    }
  }
  return text;
}

Units unquote(Units value) {
  const bool quoted = value.size() >= 2 && is_quote(value.front()) && value.back() == value.front();
  return quoted ? value.substr(1, value.size() - 2) : value;
}

template <class To, class From>
std::basic_string<To> convert(const From& text) {
  return boost::nowide::utf::convert_string<To>(text.data(), text.data() + text.size());
}

}  // namespace

struct IniDocument::Line {
  enum class Kind { nothing, heading, entry, stray };
  Kind kind = Kind::nothing;
  bool is_elsewhere = false;
  Units text;
  Units ending;
  Units name;
  Units value;
};

IniDocument::IniDocument(std::string_view bytes) {
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (bytes.starts_with(mark)) mark_ = mark;
  }
  bytes.remove_prefix(mark_.size());
  const bool unmarked = mark_.empty() && !bytes.empty();
  if (mark_ == "\xFF\xFE" || (unmarked && bytes.size() > 1 && bytes[1] == 0))
    encoding_ = Encoding::utf16_little;
  if (mark_ == "\xFE\xFF" || (unmarked && bytes[0] == 0)) encoding_ = Encoding::utf16_big;

  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  if (encoding_ == Encoding::bytes) {
    for (std::size_t at = 0; at < bytes.size(); ++at) units_ += byte(at);
    return;
  }
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units_ += static_cast<char16_t>(byte(at + high) << 8 | byte(at + 1 - high));
  }
}

std::string IniDocument::bytes() const {
  std::string result = mark_;
  for (const char16_t unit : units_) {
    if (encoding_ == Encoding::utf16_big) result += static_cast<char>(unit >> 8);
    result += static_cast<char>(unit & 0xFF);
    if (encoding_ == Encoding::utf16_little) result += static_cast<char>(unit >> 8);
  }
  return result;
}

// Bytes that are not UTF-8 are Latin-1, whose codes are UTF-16's.
std::string IniDocument::decode(Units units) const {
  const std::string bytes(units.begin(), units.end());
  const bool is_utf8 = encoding_ == Encoding::bytes && convert<char>(bytes) == bytes;
  return is_utf8 ? bytes : convert<char>(units);
}

std::u16string IniDocument::encode(std::string_view text) const {
  if (encoding_ != Encoding::bytes) return convert<char16_t>(text);
  std::u16string units;
  for (const char letter : text) units += static_cast<unsigned char>(letter);
  return units;
}

void IniDocument::for_each_line(std::string_view section,
                                const std::function<void(const Line&)>& visit) const {
  bool is_elsewhere = false;
  for (Units rest = units_; !rest.empty();) {
    Line line;
    line.text = rest.substr(0, rest.find_first_of(u"\r\n"));
    rest.remove_prefix(line.text.size());
    line.ending = rest.substr(0, rest.starts_with(u"\r\n") ? 2 : 1);
    rest.remove_prefix(line.ending.size());

    const Units content = trim(line.text);
    const std::size_t sign = content.find_first_of(u"=:");
    if (content.empty() || is_comment(content)) {
      line.kind = Line::Kind::nothing;
    } else if (content.starts_with(u'[')) {
      line.kind = Line::Kind::heading;
      const std::string heading = decode(trim(content.substr(0, content.find(u']')).substr(1)));
      is_elsewhere = !heading.empty() && !same_name(heading, section);
    } else if (sign == nowhere || sign == 0) {
      line.kind = Line::Kind::stray;
      line.value = content;
    } else {
      line.kind = Line::Kind::entry;
      line.name = trim(content.substr(0, sign));
      line.value = value_in(content.substr(sign + 1));
    }
    line.is_elsewhere = is_elsewhere;
    visit(line);
  }
}

std::vector<IniDocument::Entry> IniDocument::entries(std::string_view section) const {
  std::vector<Entry> result;
  int number = 0;
  for_each_line(section, [&](const Line& line) {
    ++number;
    if (line.kind != Line::Kind::entry && line.kind != Line::Kind::stray) return;
    result.push_back({number, line.is_elsewhere, decode(line.name), decode(unquote(line.value))});
  });
  return result;
}

void IniDocument::set(std::string_view section, std::string_view name, std::string_view value) {
  std::u16string text = encode(value);
  std::erase_if(text, [](char16_t unit) { return unit == u'\r' || unit == u'\n'; });
  if (unquote(value_in(text)) != text) {
    const char16_t quote = text.find(u'"') == nowhere ? u'"' : u'\'';
    text = quote + text + quote;
  }

  std::optional<Line> match;
  std::optional<Line> last;  // of the section
  std::u16string ending;
  for_each_line(section, [&](const Line& line) {
    if (ending.empty()) ending = line.ending;
    if (line.kind == Line::Kind::nothing || line.is_elsewhere) return;
    last = line;
    if (line.kind == Line::Kind::entry && same_name(decode(line.name), name)) match = line;
  });

  if (ending.empty()) ending = u"\n";
  if (match) {
    const std::size_t at = match->value.data() - units_.data();
    // What followed an empty or a quoted value must not run into the new one.
    const Units after = match->text.substr(match->value.data() + match->value.size() - match->text.data());
    if (!trim(after).empty() && !is_comment(trim(after))) text += u" ;";
    if (is_comment(after)) text += u' ';
    units_.replace(at, match->value.size(), text);
  } else if (last) {
    units_.insert(last->ending.data() - units_.data(), ending + encode(name) + u'=' + text);
  } else {
    if (!units_.empty() && !units_.ends_with(u'\n') && !units_.ends_with(u'\r')) units_ += ending;
    units_ += u'[' + encode(section) + u']' + ending + encode(name) + u'=' + text + ending;
  }
}

}  // namespace relume::hosts
