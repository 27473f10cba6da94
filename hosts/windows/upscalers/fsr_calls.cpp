#include "windows/upscalers/fsr_calls.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d12 {
namespace {

constexpr std::uint64_t create_upscaler_type = 0x10000;
constexpr std::uint64_t upscale_type = 0x10001;
constexpr std::uint32_t srgb_colour = 2, pq_colour = 4;  // flags of an ffx-api dispatch

template <class Value>
Value read(const void* base, std::size_t offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), static_cast<const std::byte*>(base) + offset,
              sizeof value);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

bool is_readable(const void* address, std::size_t bytes) {
  return std::ranges::all_of(std::array<std::size_t, 2>{0, bytes - 1}, [&](std::size_t offset) {
    MEMORY_BASIC_INFORMATION page{};
    return VirtualQuery(static_cast<const std::byte*>(address) + offset, &page, sizeof page) != 0 &&
           page.State == MEM_COMMIT && (page.Protect & (PAGE_NOACCESS | PAGE_GUARD)) == 0;
  });
}

bool is_size(Size size) {
  return std::min(size.width, size.height) > 0 && std::max(size.width, size.height) <= largest_side;
}

// The meaning of each bit of a resource's state, from the lowest.
using StateBits = std::array<State, 10>;
constexpr State writable = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
constexpr State compute_read = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
constexpr State pixel_read = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr State copy_source = D3D12_RESOURCE_STATE_COPY_SOURCE;
constexpr State copy_destination = D3D12_RESOURCE_STATE_COPY_DEST;
constexpr StateBits fsr2_states{writable, compute_read, copy_source, copy_destination};
constexpr StateBits first_sdk_states{writable, compute_read, pixel_read, copy_source, copy_destination};
constexpr StateBits current_states{D3D12_RESOURCE_STATE_COMMON,
                                   writable,
                                   compute_read,
                                   pixel_read,
                                   copy_source,
                                   copy_destination,
                                   D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT,
                                   D3D12_RESOURCE_STATE_PRESENT,
                                   D3D12_RESOURCE_STATE_RENDER_TARGET,
                                   D3D12_RESOURCE_STATE_DEPTH_WRITE};

// The command list, the resources with the output last, and then a tail of numbers.
struct Layout {
  int list_at;
  int resource_count;
  int resource_bytes;
  int size_at;  // in a resource
  int state_at;
  const StateBits* states;

  enum Role { colour, depth, motion, exposure };
  [[nodiscard]] int output() const { return resource_count - 1; }
  [[nodiscard]] int resource(int index) const { return list_at + 8 + index * resource_bytes; }
};

constexpr Layout ffx_api_layouts[] = {{16, 7, 48, 16, 40, &current_states}};
// The longer first: its eighth resource could pass for the tail of the shorter.
constexpr Layout fsr3_layouts[] = {{0, 10, 176, 16, 40, &current_states},
                                   {0, 7, 176, 16, 40, &current_states}};
constexpr Layout fsr2_layouts[] = {{0, 7, 56, 16, 36, &fsr2_states},
                                   {0, 7, 184, 144, 164, &fsr2_states},
                                   {0, 7, 176, 16, 40, &current_states}};

struct TailStart {
  float jitter[2];
  float motion_scale[2];
  Size render_size;
};

// From FSR 3.1 on, the output size stands between the two.
struct TailEnd {
  std::uint8_t sharpens;
  float sharpness;
  float frame_milliseconds;
  float pre_exposure;
  std::uint8_t reset;
  float camera_near;
  float camera_far;

  [[nodiscard]] bool is_plausible(float shortest_frame) const {
    return sharpens <= 1 && reset <= 1 && frame_milliseconds >= shortest_frame;
  }
};

class Description {
 public:
  Description(const void* bytes, const Layout& layout)
      : bytes_(bytes), layout_(layout), tail_(layout.resource(layout.resource_count)) {}

  // No pointer in it is followed before this has passed.
  [[nodiscard]] bool fits() const {
    if (!is_readable(bytes_, tail_ + sizeof(TailStart) + sizeof(Size) + sizeof(TailEnd))) return false;
    const auto is_texture = [&](int index) {
      return is_readable(resource(index), sizeof(void*)) &&
             is_size(read<Size>(bytes_, layout_.resource(index) + layout_.size_at));
    };
    return is_size(start().render_size) && is_texture(Layout::colour) && is_texture(layout_.output()) &&
           is_texture(Layout::depth) && is_texture(Layout::motion) && is_readable(list(), sizeof(void*));
  }

  [[nodiscard]] CommandList* list() const { return read<CommandList*>(bytes_, layout_.list_at); }
  [[nodiscard]] TailStart start() const { return read<TailStart>(bytes_, tail_); }
  [[nodiscard]] Size output_size() const { return read<Size>(bytes_, tail_ + sizeof(TailStart)); }
  [[nodiscard]] TailEnd end(bool after_size) const {
    return read<TailEnd>(bytes_, tail_ + sizeof(TailStart) + (after_size ? sizeof(Size) : 0));
  }
  [[nodiscard]] std::uint32_t dispatch_flags() const { return read<std::uint32_t>(bytes_, tail_ + 68); }

  // In the shorter tail, the reset flag stands where the longer one has its frame time.
  [[nodiscard]] bool has_output_size() const {
    return (output_size() == Size{} || is_size(output_size())) && end(true).is_plausible(1e-6F);
  }

  // An empty size means all of it.
  [[nodiscard]] Texture texture(int index, Size size) const {
    if (resource(index) == nullptr) return {};
    const D3D12_RESOURCE_DESC description = resource(index)->GetDesc();
    const Size whole{static_cast<int>(description.Width), static_cast<int>(description.Height)};
    if (description.Dimension != D3D12_RESOURCE_DIMENSION_TEXTURE2D || description.SampleDesc.Count != 1)
      return {};
    if (!is_size(size)) size = whole;
    return {resource(index),
            state(index),
            {std::min(size.width, whole.width), std::min(size.height, whole.height)},
            description.Format};
  }

 private:
  [[nodiscard]] ID3D12Resource* resource(int index) const {
    return read<ID3D12Resource*>(bytes_, layout_.resource(index));
  }
  [[nodiscard]] std::uint32_t state_bits(int index) const {
    return read<std::uint32_t>(bytes_, layout_.resource(index) + layout_.state_at);
  }

  [[nodiscard]] State state(int index) const {
    // SDK 1.0 has the layout of its successors and other bits. In theirs, this would be a writable input with
    // an output in the common state.
    const bool first_sdk = layout_.resource_bytes == 176 && state_bits(layout_.output()) == 1 &&
                           (state_bits(Layout::colour) & 2) != 0;
    const StateBits& meanings = first_sdk ? first_sdk_states : *layout_.states;
    State result = D3D12_RESOURCE_STATE_COMMON;
    for (std::size_t bit = 0; bit < meanings.size(); ++bit) {
      if ((state_bits(index) >> bit & 1) != 0) result |= meanings[bit];
    }
    return result;
  }

  const void* bytes_;
  Layout layout_;
  std::size_t tail_;
};

const Layout& find_layout(FsrInterface from, const void* description) {
  std::span<const Layout> layouts = fsr3_layouts;
  if (from == FsrInterface::ffx_api) layouts = ffx_api_layouts;
  if (from == FsrInterface::fsr3_wrapper) layouts = layouts.last(1);
  if (from == FsrInterface::fsr2) layouts = fsr2_layouts;
  for (const Layout& layout : layouts) {
    if (Description(description, layout).fits()) return layout;
  }
  fail(Fault::unsupported, "the game's FSR call has a layout that relume does not know");
}

relume_encoding encoding_of(const Texture& colour, std::uint32_t context_flags,
                            std::uint32_t dispatch_flags) {
  const ColourFormat format = colour_format(colour.format);
  if ((dispatch_flags & pq_colour) != 0) return RELUME_ENCODING_PQ;
  if ((dispatch_flags & srgb_colour) != 0 || (context_flags & FsrContext::non_linear) != 0 ||
      format.is_srgb) {
    return RELUME_ENCODING_DISPLAY;
  }
  return format.is_float || (context_flags & FsrContext::hdr) != 0 ? RELUME_ENCODING_LINEAR
                                                                   : RELUME_ENCODING_DISPLAY;
}

}  // namespace

std::optional<FsrContext> read_context(FsrInterface from, const void* description) {
  if (from != FsrInterface::ffx_api) {
    // There, the bit for non-linear colour means something else.
    return FsrContext{read<std::uint32_t>(description, 0) & ~FsrContext::non_linear,
                      read<Size>(description, 12)};
  }
  for (int link = 0; description != nullptr && link < 16;
       ++link, description = read<const void*>(description, 8)) {
    if (read<std::uint64_t>(description, 0) != create_upscaler_type) continue;
    return FsrContext{read<std::uint32_t>(description, 16), read<Size>(description, 28)};
  }
  return std::nullopt;
}

std::uint64_t dispatch_type(const void* description) { return read<std::uint64_t>(description, 0); }

bool is_upscale(FsrInterface from, const void* description) {
  return from != FsrInterface::ffx_api || dispatch_type(description) == upscale_type;
}

Upscale read_upscale(FsrInterface from, const void* description, const FsrContext* context) {
  const Layout& layout = find_layout(from, description);
  const Description call(description, layout);
  const bool is_api = from == FsrInterface::ffx_api;
  const bool has_output_size = is_api || (from != FsrInterface::fsr2 && call.has_output_size());
  const FsrContext known = context != nullptr ? *context : FsrContext{};
  const auto has = [&](std::uint32_t flag) { return (known.flags & flag) != 0; };
  const TailStart start = call.start();
  const TailEnd end = call.end(has_output_size);

  Upscale upscale{.list = call.list(), .restores_states = layout.states != &fsr2_states};
  upscale.output =
      call.texture(layout.output(),
                   has_output_size && is_size(call.output_size()) ? call.output_size() : known.output_size);
  Scene& scene = upscale.scene;
  scene.colour = call.texture(Layout::colour, start.render_size);
  scene.depth = call.texture(Layout::depth, start.render_size);
  scene.motion = call.texture(Layout::motion,
                              has(FsrContext::display_size_motion) ? upscale.output.size : start.render_size);
  if (!has(FsrContext::auto_exposure)) scene.exposure = call.texture(Layout::exposure, {1, 1});
  if (!scene.colour || !upscale.output)
    fail(Fault::unsupported, "the game's colour is not a plain 2D texture");

  relume_frame& frame = scene.frame;
  frame.flags = RELUME_FRAME_JITTERED_COLOUR | (end.reset != 0 ? RELUME_FRAME_RESET : 0) |
                (has(FsrContext::jittered_motion) ? RELUME_FRAME_JITTERED_MOTION : 0);
  frame.encoding = encoding_of(scene.colour, known.flags, is_api ? call.dispatch_flags() : 0);
  if (context != nullptr)
    frame.depth_kind = has(FsrContext::inverted_depth) ? RELUME_DEPTH_INVERTED : RELUME_DEPTH_STANDARD;
  frame.pre_exposure = end.pre_exposure;
  std::ranges::copy(start.jitter, frame.jitter);
  std::ranges::copy(start.motion_scale, frame.motion_scale);
  if (!has(FsrContext::infinite_depth)) {
    frame.camera_near = end.camera_near;
    frame.camera_far = end.camera_far;
  }
  return upscale;
}

Texture Upscale::input_afterwards(Texture input) const {
  if (!restores_states && (input.state & compute_read) == 0) input.state = compute_read;
  return input;
}

Scene place(const Upscale& upscale, const hosts::Settings& settings) {
  Scene scene = upscale.scene;
  if (!settings.use_depth) scene.depth = {};
  if (!settings.use_game_exposure) scene.exposure = {};
  if (!settings.use_pre_exposure) scene.frame.pre_exposure = 1;
  if (settings.placement == hosts::Placement::before_upscaler) {
    if (!settings.history_before_upscaler) scene.motion = {};
    return scene;
  }
  scene.colour = upscale.output;
  scene.frame.flags &= ~RELUME_FRAME_JITTERED_COLOUR;
  if (!upscale.restores_states) scene.colour.state = writable;
  for (Texture* guide : {&scene.motion, &scene.depth, &scene.exposure})
    *guide = upscale.input_afterwards(*guide);
  return scene;
}

}  // namespace relume::d3d12
