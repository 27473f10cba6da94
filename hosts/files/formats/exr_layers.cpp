#include "files/formats/exr_layers.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <set>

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
      {"motion", {"vector", "backward"}, {{"x", "y"}, {"u", "v"}, {"r", "g"}, {"red", "green"}}},
      {"normals",
       {"normal", "normals", "n", ""},
       {{"x", "y", "z"}, {"r", "g", "b"}, {"red", "green", "blue"}}}};
  return conventions[static_cast<int>(content)];
}

std::string lower_case(const std::string& text) { return boost::to_lower_copy(text, std::locale::classic()); }

std::string parent_of(const std::string& name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(0, dot);
}

bool is_combined(const std::string& name) { return ('.' + lower_case(name)).ends_with(".combined"); }

struct Group {
  ExrLayer layer;                                            // without its channels
  std::map<std::string, std::string, std::less<>> channels;  // by the last word of the name, in lower case
};

// "Combined.left" and a part "rgba_left" name their view last.
ExrLayer named(int part, const std::string& name, const std::vector<std::string>& views) {
  for (const std::string& view : views) {
    if (name == view) return {part, "", view};
    if (name.ends_with('.' + view) || name.ends_with('_' + view)) {
      return {part, name.substr(0, name.size() - view.size() - 1), view};
    }
  }
  return {part, name, views.empty() ? "" : views[0]};
}

// Channels with no prefix take the name of their part.
std::vector<Group> groups_of(const std::vector<ExrPart>& parts) {
  std::vector<Group> groups;
  for (int index = 0; const ExrPart& part : parts) {
    std::map<std::string, Group> of_part;
    for (const std::string& channel : part.channels) {
      const std::string prefix = parent_of(channel);
      Group& group = of_part[prefix];
      if (group.channels.empty()) group.layer = named(index, prefix.empty() ? part.name : prefix, part.views);
      group.channels.emplace(lower_case(channel.substr(channel.rfind('.') + 1)), channel);
    }
    for (auto& [prefix, group] : of_part) groups.push_back(std::move(group));
    ++index;
  }
  return groups;
}

std::optional<ExrLayer> layer_of(const Group& group, const std::vector<Words>& spellings) {
  for (const Words& spelling : spellings) {
    ExrLayer layer = group.layer;
    for (const std::string_view word : spelling) {
      if (const auto found = group.channels.find(word); found != group.channels.end()) {
        layer.channels.push_back(found->second);
      }
    }
    if (layer.channels.size() == spelling.size()) return layer;
  }
  return std::nullopt;
}

std::vector<ExrLayer> layers_spelt(const std::vector<Group>& groups, const std::vector<Words>& spellings) {
  std::vector<ExrLayer> layers;
  for (const Group& group : groups) {
    if (auto layer = layer_of(group, spellings)) layers.push_back(std::move(*layer));
  }
  return layers;
}

// A file of one channel is a grey picture or a depth, whatever that is called.
std::optional<ExrLayer> only_channel(const std::vector<Group>& groups) {
  if (groups.size() != 1 || groups[0].channels.size() != 1) return std::nullopt;
  return layer_of(groups[0], {{groups[0].channels.begin()->first}});
}

// Lower is better; nothing if the name is not a usual one.
std::optional<std::size_t> rank_of(const ExrLayer& layer, const LayerQuery& query) {
  const Words& usual = convention_of(query.content).layers;
  const std::string name = fmt::format(".{}", lower_case(layer.name));
  const auto found = std::find_if(usual.begin(), usual.end(), [&](std::string_view end) {
    return name.ends_with(fmt::format(".{}", end));
  });
  const std::string& first = layer.channels[0];
  const std::string plain = query.content == Content::depth ? "Z" : "R";
  const bool bare = first == plain || first == layer.view + '.' + plain;
  if (found == usual.end() && !(bare && query.content != Content::motion)) return std::nullopt;
  const bool foreign = query.content != Content::colour && parent_of(layer.name) != parent_of(query.beside);
  return static_cast<std::size_t>(found - usual.begin()) + (foreign ? usual.size() + 1 : 0);
}

// Those of Blender's view layers that the file has any pass of.
std::size_t count_view_layers(const std::vector<Group>& groups) {
  std::set<std::string> names;
  for (const Group& group : groups) names.insert(lower_case(parent_of(group.layer.name)));
  names.erase("");
  names.erase("composite");
  return names.size();
}

[[noreturn]] void fail_to_find(const std::vector<ExrPart>& parts, Content content, const std::string& name) {
  fail(Fault::format, "no {} layer is named '{}'; the file has {}", convention_of(content).what,
       printable(name), layer_names(parts));
}

}  // namespace

std::optional<ExrLayer> find_layer(const std::vector<ExrPart>& parts, const LayerQuery& query) {
  std::vector<Group> groups = groups_of(parts);
  std::optional<ExrLayer> lone = only_channel(groups);
  const bool may_borrow =
      query.content == Content::colour || query.only_content || count_view_layers(groups) < 2;
  std::erase_if(groups, [&](const Group& group) {
    if (!query.name.empty() && group.layer.full_name() == query.name) return false;
    if (!query.view.empty() && !group.layer.view.empty() && group.layer.view != query.view) return true;
    if (!query.name.empty()) return group.layer.name != query.name;
    // The Z of a normal or a position is no depth.
    if (query.content == Content::depth && group.channels.contains("x")) return true;
    // One view layer's guides are wrong for another, and for a composite of several.
    return !may_borrow && parent_of(group.layer.name) != parent_of(query.beside);
  });
  const std::vector<ExrLayer> candidates = layers_spelt(groups, convention_of(query.content).spellings);
  if (!query.name.empty() && !candidates.empty()) return candidates[0];
  if (query.only_content && query.content < Content::motion && lone) return lone;
  if (!query.name.empty()) fail_to_find(parts, query.content, query.name);

  std::optional<ExrLayer> best;
  for (const ExrLayer& layer : candidates) {
    const auto rank = rank_of(layer, query);
    if (rank && (!best || rank < rank_of(*best, query))) best = layer;
  }
  if (!best && query.only_content && candidates.size() == 1) return candidates[0];
  return best;
}

std::vector<ExrLayer> find_colour_layers(const std::vector<ExrPart>& parts,
                                         const std::vector<std::string>& names) {
  const std::vector<Group> groups = groups_of(parts);
  const std::vector<ExrLayer> all = layers_spelt(groups, convention_of(Content::colour).spellings);
  std::vector<ExrLayer> chosen;
  const auto choose = [&](const auto& wanted) {
    for (const ExrLayer& layer : all) {
      if (wanted(layer) && std::ranges::count(chosen, layer) == 0) chosen.push_back(layer);
    }
    return std::ranges::any_of(all, wanted);
  };
  for (const std::string& name : names) {
    if (!choose([&](const ExrLayer& layer) { return layer.name == name || layer.full_name() == name; })) {
      fail_to_find(parts, Content::colour, name);
    }
  }
  if (!chosen.empty()) return chosen;

  if (const auto main = find_layer(parts, {.only_content = true})) {
    chosen.push_back(*main);
    choose([&](const ExrLayer& layer) {
      return layer.name == main->name || (is_combined(main->name) && is_combined(layer.name));
    });
    return chosen;
  }
  for (const ExrLayer& grey : layers_spelt(groups, {{"y", "a"}, {"y"}})) {
    if (grey.channels[0] == "Y") return {grey};
  }
  fail(Fault::format, "cannot tell which layer is the colour (see --layer); the file has {}",
       layer_names(parts));
}

std::string layer_names(const std::vector<ExrPart>& parts) {
  std::string names;
  for (const Group& group : groups_of(parts)) {
    if (!names.empty()) names += ", ";
    const std::string name = group.layer.full_name();
    names += name.empty() ? "unnamed channels" : printable(name);
  }
  return names.empty() ? "no flat channels" : names;
}

}  // namespace relume::files
