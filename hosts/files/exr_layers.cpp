#include "files/exr_layers.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"

namespace relume::files {
namespace {

using Words = std::vector<std::string_view>;

struct Convention {
  std::string_view what;
  Words layers;                  // how a layer's name ends, best first
  std::vector<Words> spellings;  // how its channels' names end
};

// "Composite" is the finished picture in a Blender file. Only layers known to point at the previous frame, in
// pixels and with Y up, count as motion: Blender's and Nuke's.
const Convention& convention_of(Content content) {
  static const Convention conventions[] = {
      {"colour",
       {"", "composite.combined", "combined", "rgba", "rgb", "beauty", "image", "color", "c"},
       {{"r", "g", "b", "a"}, {"r", "g", "b"}, {"red", "green", "blue", "alpha"}, {"red", "green", "blue"}}},
      {"depth", {"depth", "zdepth", "z"}, {{"z"}, {"depth"}, {"v"}, {"y"}, {"r"}, {"red"}}},
      {"motion", {"vector", "backward"}, {{"x", "y"}, {"u", "v"}, {"r", "g"}, {"red", "green"}}}};
  return conventions[static_cast<int>(content)];
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string parent_of(const std::string& name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(0, dot);
}

struct Group {
  int part;
  std::string name;
  std::map<std::string, std::string, std::less<>> channels;  // by the last word of the name, in lower case
};

// Channels with no prefix take the name of their part.
std::vector<Group> groups_of(const std::vector<ExrPart>& parts) {
  std::vector<Group> groups;
  for (int index = 0; const ExrPart& part : parts) {
    std::map<std::string, Group> of_part;
    for (const std::string& channel : part.channels) {
      const std::string prefix = parent_of(channel);
      Group& group = of_part.try_emplace(prefix, index, prefix.empty() ? part.name : prefix).first->second;
      group.channels.emplace(lower_case(channel.substr(channel.rfind('.') + 1)), channel);
    }
    for (auto& [prefix, group] : of_part) groups.push_back(std::move(group));
    ++index;
  }
  return groups;
}

std::optional<ExrLayer> layer_of(const Group& group, const Convention& convention) {
  for (const Words& spelling : convention.spellings) {
    ExrLayer layer{group.part, group.name, {}};
    for (const std::string_view word : spelling) {
      if (const auto found = group.channels.find(word); found != group.channels.end()) {
        layer.channels.push_back(found->second);
      }
    }
    if (layer.channels.size() == spelling.size()) return layer;
  }
  return std::nullopt;
}

// Lower is better; nothing if the name is not a usual one.
std::optional<std::size_t> rank_of(const ExrLayer& layer, const LayerQuery& query) {
  const Words& usual = convention_of(query.content).layers;
  const std::string name = fmt::format(".{}", lower_case(layer.name));
  const auto found = std::find_if(usual.begin(), usual.end(), [&](std::string_view end) {
    return name.ends_with(fmt::format(".{}", end));
  });
  const bool plain = layer.channels[0] == (query.content == Content::depth ? "Z" : "R");
  if (found == usual.end() && !(plain && query.content != Content::motion)) return std::nullopt;
  const bool foreign = query.content != Content::colour && parent_of(layer.name) != parent_of(query.beside);
  return static_cast<std::size_t>(found - usual.begin()) + (foreign ? usual.size() + 1 : 0);
}

}  // namespace

std::optional<ExrLayer> find_layer(const std::vector<ExrPart>& parts, const LayerQuery& query) {
  const Convention& convention = convention_of(query.content);
  std::vector<ExrLayer> candidates;
  for (const Group& group : groups_of(parts)) {
    // The Z of a normal or a position is no depth.
    if (query.content == Content::depth && query.name.empty() && group.channels.contains("x")) continue;
    if (auto layer = layer_of(group, convention)) candidates.push_back(std::move(*layer));
  }

  if (!query.name.empty()) {
    for (const ExrLayer& layer : candidates) {
      if (layer.name == query.name) return layer;
    }
    fail(Fault::format, "no {} layer is named '{}'; the file has {}", convention.what, printable(query.name),
         layer_names(parts));
  }

  std::optional<ExrLayer> best;
  for (const ExrLayer& layer : candidates) {
    const auto rank = rank_of(layer, query);
    if (rank && (!best || rank < rank_of(*best, query))) best = layer;
  }
  if (!best && query.only_content && candidates.size() == 1) return candidates[0];
  return best;
}

std::string layer_names(const std::vector<ExrPart>& parts) {
  std::string names;
  for (const Group& group : groups_of(parts)) {
    if (!names.empty()) names += ", ";
    names += group.name.empty() ? "unnamed channels" : printable(group.name);
  }
  return names.empty() ? "no flat channels" : names;
}

}  // namespace relume::files
