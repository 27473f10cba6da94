#pragma once

#include "files/formats/exr_layers.hpp"
#include "files/picture.hpp"

namespace relume::files {

// An OpenEXR file in memory: scan lines or tiles, one part or many.
class ExrFile {
 public:
  explicit ExrFile(std::shared_ptr<const std::string> content);

  [[nodiscard]] std::string_view bytes() const { return *content_; }
  [[nodiscard]] const std::vector<ExrPart>& parts() const { return parts_; }

  // Values as stored.
  [[nodiscard]] std::optional<Guide> read_guide(const LayerQuery& query) const;

 private:
  std::shared_ptr<const std::string> content_;
  std::vector<ExrPart> parts_;
};

// Where a picture was read from. An OpenEXR result is that file with new colour in that layer.
class ExrLayerSource {
 public:
  ExrLayerSource(std::shared_ptr<const ExrFile> file, ExrLayer layer)
      : file_(std::move(file)), layer_(std::move(layer)) {}

  [[nodiscard]] const ExrFile& file() const { return *file_; }
  [[nodiscard]] const ExrLayer& layer() const { return layer_; }
  [[nodiscard]] std::string name() const { return layer_.full_name(); }
  [[nodiscard]] std::size_t file_size() const { return file_->bytes().size(); }

  // The one that goes with this layer, or the one that is named.
  [[nodiscard]] std::optional<Guide> read_guide(Content content, const std::string& name = "") const {
    return file_->read_guide({.content = content, .name = name, .beside = layer_.name, .view = layer_.view});
  }

 private:
  std::shared_ptr<const ExrFile> file_;
  ExrLayer layer_;
};

}  // namespace relume::files
