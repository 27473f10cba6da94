#include "model/formats/safetensors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>
#include <tuple>

#include "model/formats/json.hpp"

namespace relume::formats {
namespace {

constexpr const char* format_name = "relume";
constexpr std::array form_keys{"lanes", "head", "controls", "size"};  // from version 2 on
constexpr const char* metadata_key = "__metadata__";
constexpr std::size_t largest_rank = 8;

struct Entry {
  std::string name;
  std::string_view type;
  std::size_t value_bytes;
  std::vector<std::uint64_t> extents;

  [[nodiscard]] std::size_t bytes() const {
    std::size_t bytes = value_bytes;
    for (const std::uint64_t extent : extents) bytes *= extent;
    return bytes;
  }
};

Entry entry_of(const Block& block, const WeightShape& shape) {
  constexpr std::array type_names{"F8_E4M3", "F16", "F32"};
  const bool grouped = shape.role == Role::expand || shape.role == Role::contract || shape.role == Role::bias;
  Entry entry{fmt::format("blocks.{}.{}", block.number, name_of(shape.role)),
              type_names[static_cast<std::size_t>(shape.type)], bytes_of(shape.type)};
  if (grouped) entry.extents.push_back(shape.groups);
  if (shape.rows > 1) entry.extents.push_back(shape.rows);
  entry.extents.push_back(shape.columns);
  return entry;
}

Entry blend_scale_entry() { return {"blend_scale", "F16", sizeof(Half), {1}}; }
Entry unused_entry(const Topology& topology) { return {"unused", "U8", 1, {unused_byte_count(topology)}}; }

void check_format(const JsonValue& header) {
  const bool named = header.has(metadata_key) && header[metadata_key].has("format");
  const std::string format = named ? header[metadata_key]["format"].text() : "";
  if (format == "dlssnr-weights-1") {
    fail(Fault::format,
         "this is dlssnr-pytorch's rearranged copy of the weights; give nvngx_dlssnr.dll instead");
  }
  if (format != format_name) fail(Fault::format, "this safetensors file is no relume model");
  const std::string& version = header[metadata_key]["format_version"].text();
  if (version != "1" && version != "2") {
    fail(Fault::format, "the model has format version {}, and this relume reads only 1 and 2; update relume",
         quote(version));
  }
}

Size parse_size(const std::string& text) {
  constexpr int shortest = 16, longest = 4096;
  Size size;
  const char* const end = text.data() + text.size();
  const char* at = std::from_chars(text.data(), end, size.width).ptr;
  if (*at == 'x') at = std::from_chars(at + 1, end, size.height).ptr;
  if (at != end || std::min(size.width, size.height) < shortest ||
      std::max(size.width, size.height) > longest) {
    fail(Fault::format, "the size {} is not WxH with sides from {} to {}", quote(text), shortest, longest);
  }
  return size;
}

Form parse_form(const JsonValue& metadata) {
  if (metadata["format_version"].text() == "1") return {};
  const std::string &lanes = metadata["lanes"].text(), &head = metadata["head"].text();
  const auto kind =
      static_cast<std::size_t>(std::ranges::find(Form::lanes_names, lanes) - Form::lanes_names.begin());
  if (kind == Form::lanes_names.size() || Form::head_names[kind] != head) {
    fail(Fault::format, "this relume has no lanes {} with a head {}; update relume", quote(lanes),
         quote(head));
  }
  Form form{.version = 2, .lanes = static_cast<Form::Lanes>(kind), .controls = {}};
  std::istringstream controls(metadata["controls"].text());
  for (std::string control; std::getline(controls >> std::ws, control, ',');) {
    if (std::ranges::count(Form::all_controls, control) == 0)
      fail(Fault::format, "there is no control {}", quote(control));
    form.controls.push_back(control);
  }
  if (metadata.has("size")) form.size = parse_size(metadata["size"].text());
  return form;
}

Topology parse_topology(const std::string& text) {
  const nlohmann::json document = parse_json(text_bytes(text), "the topology");
  const JsonValue value(document, "topology");
  // Topology::blocks() knows the true limits. These only keep the numbers small.
  constexpr std::uint64_t plenty = 1000;
  const auto narrow = [&](std::uint64_t count) { return static_cast<int>(std::min(count, plenty)); };
  Topology topology{.bottom = narrow(value["bottom"].count())};
  for (const auto count : value["down"].counts(plenty)) topology.down.push_back(narrow(count));
  for (const auto count : value["up"].counts(plenty)) topology.up.push_back(narrow(count));
  return topology;
}

// Finds tensors in the file and checks them against what the topology wants.
class TensorTable {
 public:
  TensorTable(JsonValue header, Bytes data) : header_(std::move(header)), data_(data) {}

  Bytes take(const Entry& entry) {
    const std::string which = "tensor " + entry.name;
    if (!header_.has(entry.name)) fail(Fault::format, "{} is missing", which);
    const JsonValue stated = header_[entry.name];
    if (stated["dtype"].text() != entry.type) {
      fail(Fault::format, "{} is of type {}; it must be {}", which, quote(stated["dtype"].text()),
           entry.type);
    }
    if (const auto extents = stated["shape"].counts(largest_rank); extents != entry.extents) {
      fail(Fault::format, "{} has shape [{}]; it must be [{}]", which, fmt::join(extents, ", "),
           fmt::join(entry.extents, ", "));
    }
    const auto range = stated["data_offsets"].counts(2);
    if (range.size() != 2 || range[1] < range[0] || range[1] - range[0] != entry.bytes()) {
      fail(Fault::format, "the offsets of {} do not span its {} bytes", which, entry.bytes());
    }
    names_.insert(entry.name);
    ranges_.emplace(range[0], range[1]);
    return slice(data_, range[0], entry.bytes(), which);
  }

  // With no overlap, a model cannot take more memory than its file has bytes.
  void check_nothing_is_left() const {
    for (const std::string& name : header_.keys()) {
      if (!names_.contains(name)) fail(Fault::format, "tensor {} is no part of this topology", quote(name));
    }
    std::uint64_t position = 0;
    for (const auto& [start, end] : ranges_) {
      if (start != position) fail(Fault::format, "the tensors overlap or leave a gap at offset {}", position);
      position = end;
    }
    if (position != data_.size())
      fail(Fault::format, "{} bytes follow the last tensor", data_.size() - position);
  }

 private:
  JsonValue header_;
  Bytes data_;
  std::set<std::string> names_{metadata_key};
  std::multimap<std::uint64_t, std::uint64_t> ranges_;
};

}  // namespace

bool is_safetensors(Bytes content) { return has_text_at(content, 4, std::string_view("\0\0\0\0{", 5)); }

StoredModel read_safetensors(Bytes content) {
  Cursor cursor{content};
  const Bytes header_text = cursor.take(cursor.take<std::uint64_t>("the header"), "the header");
  const nlohmann::json document = parse_json(header_text, "the header");
  const JsonValue header(document, "header");
  check_format(header);

  const JsonValue metadata = header[metadata_key];
  const Topology topology = parse_topology(metadata["topology"].text());
  StoredModel stored{Container::safetensors, {topology}};
  stored.model.form = parse_form(metadata);
  for (const std::string& key : metadata.keys()) {
    const bool is_form = stored.model.form.version > 1 && std::ranges::count(form_keys, key) > 0;
    if (key != "format" && key != "format_version" && key != "topology" && !is_form)
      stored.notes[key] = metadata[key].text();
  }

  TensorTable table(header, content.subspan(cursor.offset));
  std::map<std::pair<int, Role>, Bytes> values;
  for (const Block& block : topology.blocks()) {
    for (const WeightShape& shape : weight_shapes(block)) {
      values[{block.number, shape.role}] = table.take(entry_of(block, shape));
    }
  }
  stored.model.blend_scale = {integer_at<std::uint16_t>(table.take(blend_scale_entry()), 0, "")};
  if (const Entry entry = unused_entry(topology); header.has(entry.name)) {
    const Bytes unused = table.take(entry);
    stored.unused.assign(unused.begin(), unused.end());
  }
  table.check_nothing_is_left();

  stored.model.blocks = make_blocks(topology, [&](const Block& block) {
    BlockWeights weights;
    for (const WeightShape& shape : weight_shapes(block)) {
      std::memcpy(make_values(weights, shape).data(), values.at({block.number, shape.role}).data(),
                  shape.bytes());
    }
    return weights;
  });
  return stored;
}

void write_safetensors(const StoredModel& stored, const Sink& sink) {
  const Model& model = stored.model;
  const Topology& topology = model.topology;
  std::vector<std::pair<Entry, Bytes>> tensors;
  for (const Block& block : topology.blocks()) {
    for (const WeightShape& shape : weight_shapes(block)) {
      tensors.emplace_back(entry_of(block, shape), values_of(model.blocks.at(block.number), shape));
    }
  }
  tensors.emplace_back(blend_scale_entry(), std::as_bytes(std::span(&model.blend_scale, 1)));
  if (!stored.unused.empty()) tensors.emplace_back(unused_entry(topology), stored.unused);
  // Widest types first, so that every tensor is aligned for readers that map the file.
  std::ranges::sort(tensors, std::greater{},
                    [](const auto& tensor) { return std::tie(tensor.first.value_bytes, tensor.first.name); });

  nlohmann::json header;
  nlohmann::json& metadata = header[metadata_key] = stored.notes;
  metadata["format"] = format_name;
  const Form& form = model.form;
  metadata["format_version"] = std::to_string(form.version);
  if (form.version > 1) {
    metadata["lanes"] = Form::lanes_names[static_cast<std::size_t>(form.lanes)];
    metadata["head"] = Form::head_names[static_cast<std::size_t>(form.lanes)];
    metadata["controls"] = fmt::format("{}", fmt::join(form.controls, ","));
    if (form.size.area() > 0) metadata["size"] = fmt::format("{}x{}", form.size.width, form.size.height);
  }
  metadata["topology"] =
      fmt::format(R"({{"down":[{}],"bottom":{},"up":[{}]}})", fmt::join(topology.down, ","), topology.bottom,
                  fmt::join(topology.up, ","));
  std::size_t offset = 0;
  for (const auto& [entry, values] : tensors) {
    header[entry.name] = {
        {"dtype", entry.type}, {"shape", entry.extents}, {"data_offsets", {offset, offset + values.size()}}};
    offset += values.size();
  }
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize(round_up<std::size_t>(text.size(), 8), ' ');

  write_integer<std::uint64_t>(sink, text.size());
  sink(text_bytes(text));
  for (const auto& [entry, values] : tensors) sink(values);
}

}  // namespace relume::formats
