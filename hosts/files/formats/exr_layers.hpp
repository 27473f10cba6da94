#pragma once

#include <optional>
#include <string>
#include <vector>

// Finds colour, depth and motion among an OpenEXR file's channels, by the names that renderers give them.
namespace relume::files {

struct ExrPart {
  std::string name;  // may be empty
  std::vector<std::string> channels;
  std::vector<std::string> views;  // the eyes that it has; channels that name none belong to the first
};

// Some channels of one part, in the order of their use: R, G, B or a grey, and perhaps A; X and Y; or Z.
struct ExrLayer {
  int part = 0;
  std::string name;  // without the view
  std::string view;
  std::vector<std::string> channels;

  [[nodiscard]] std::string full_name() const {
    return name.empty() || view.empty() ? name + view : name + '.' + view;
  }
  [[nodiscard]] bool is_grey() const { return channels.size() < 3; }
  [[nodiscard]] bool has_alpha() const { return channels.size() % 2 == 0; }
  friend bool operator==(const ExrLayer&, const ExrLayer&) = default;
};

enum class Content { colour, depth, motion, normals };

struct LayerQuery {
  Content content = Content::colour;
  std::string name;           // the user's choice, which must exist; if empty, the usual names are tried
  std::string beside;         // the colour layer, whose guides are wanted
  std::string view;           // and its eye
  bool only_content = false;  // the file holds nothing else, so a layer of any name will do
};

std::optional<ExrLayer> find_layer(const std::vector<ExrPart>& parts, const LayerQuery& query);

// The colour to enhance, the main one first: the named layers, or else the usual one, or all of Blender's
// view layers; and each in every view. Fails if there is none.
std::vector<ExrLayer> find_colour_layers(const std::vector<ExrPart>& parts,
                                         const std::vector<std::string>& names);

// For messages: "ViewLayer.Combined, ViewLayer.Depth".
std::string layer_names(const std::vector<ExrPart>& parts);

}  // namespace relume::files
