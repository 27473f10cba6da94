#pragma once

#include <optional>
#include <string>
#include <vector>

// Finds colour, depth and motion among an OpenEXR file's channels, by the names that renderers give them.
namespace relume::files {

struct ExrPart {
  std::string name;  // may be empty
  std::vector<std::string> channels;
};

// Some channels of one part, in the order of their use: R, G, B and perhaps A; X and Y; or Z.
struct ExrLayer {
  int part = 0;
  std::string name;
  std::vector<std::string> channels;
};

enum class Content { colour, depth, motion };

struct LayerQuery {
  Content content = Content::colour;
  std::string name;           // the user's choice, which must exist; if empty, the usual names are tried
  std::string beside;         // the colour layer: its own view layer's guides come first
  bool only_content = false;  // the file holds nothing else, so a layer of any name will do
};

std::optional<ExrLayer> find_layer(const std::vector<ExrPart>& parts, const LayerQuery& query);

// For messages: "ViewLayer.Combined, ViewLayer.Depth".
std::string layer_names(const std::vector<ExrPart>& parts);

}  // namespace relume::files
