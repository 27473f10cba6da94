#pragma once

#include "base/files.hpp"
#include "files/exr_layers.hpp"
#include "files/picture.hpp"

namespace relume::files {

// An open OpenEXR file: scan lines or tiles, one part or many. Pictures read from it keep it as their origin.
class ExrFile {
 public:
  explicit ExrFile(std::unique_ptr<MappedFile> file);

  // With no name, the layer is found by its usual names.
  static Picture read_colour(const std::shared_ptr<ExrFile>& file, const std::string& layer);

  // Values as stored. Once colour has been read, a guide is cut or padded to the colour's data window.
  [[nodiscard]] std::optional<Guide> read_guide(Content content, const std::string& layer = "") const;

  // This file with new R, G and B. Every other channel, part and attribute stays as it is.
  [[nodiscard]] std::vector<std::byte> encode_with(const Picture& colour) const;

 private:
  std::unique_ptr<MappedFile> file_;
  std::vector<ExrPart> parts_;
  std::optional<ExrLayer> colour_;
};

std::vector<std::byte> encode_exr(const Picture& picture);  // of float samples

}  // namespace relume::files
