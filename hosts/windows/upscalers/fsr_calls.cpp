#include "windows/upscalers/fsr_calls.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>
#include <span>

#include "base/error.hpp"

namespace relume::windows {
namespace {

using enum DeclaredState;

constexpr std::uint64_t create_upscaler_type = 0x10000, direct3d12_back_end_type = 2;
constexpr std::uint32_t srgb_colour = 2, pq_colour = 4;  // flags of an ffx-api dispatch
constexpr std::uint32_t wrapper_hdr_input = 0x400;
constexpr char other_api[] = "the game's FSR does not run on Direct3D 12 or 11";

template <class Value>
Value read(const void* base, std::size_t offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), static_cast<const std::byte*>(base) + offset,
              sizeof value);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

bool is_size(Size size) {
  return std::min(size.width, size.height) > 0 && std::max(size.width, size.height) <= largest_side;
}

// FSR knows only whole values, and each generation numbers them anew.
struct NamedState {
  std::uint32_t value;
  DeclaredState state;
};
constexpr NamedState fsr2_states[] = {
    {0x1, writable}, {0x2, compute_read}, {0x4, copy_source}, {0x6, generic_read}, {0x8, copy_destination}};
constexpr NamedState first_sdk_states[] = {
    {0x1, writable},    {0x2, compute_read}, {0x4, pixel_read},        {0x6, shader_read},
    {0x8, copy_source}, {0xA, generic_read}, {0x10, copy_destination}, {0x20, indirect_argument}};
constexpr NamedState current_states[] = {
    {0x1, common},      {0x2, writable},        {0x4, compute_read},  {0x8, pixel_read},
    {0xC, shader_read}, {0x10, copy_source},    {0x14, generic_read}, {0x20, copy_destination},
    {0x80, common},     {0x100, render_target}, {0x200, depth_write}, {0x40, indirect_argument}};

// The command list, the resources with the output last, and then a tail of numbers.
struct Layout {
  int list_at;
  int resource_count;
  int resource_bytes;
  int size_at;  // in a resource
  int state_at;
  bool is_stand_alone_fsr2 = false;
  bool may_be_first_sdk = false;

  enum Role { colour, depth, motion, exposure };
  [[nodiscard]] int output() const { return resource_count - 1; }
  [[nodiscard]] int resource(int index) const { return list_at + 8 + index * resource_bytes; }
};

constexpr Layout ffx_api_layouts[] = {{16, 7, 48, 16, 40}};
// The longer first: its eighth resource could pass for the tail of the shorter.
constexpr Layout fsr3_layouts[] = {{0, 10, 176, 16, 40}, {0, 7, 176, 16, 40}};
constexpr Layout fsr2_layouts[] = {
    {0, 7, 56, 16, 36, true}, {0, 7, 184, 144, 164, true}, {0, 7, 176, 16, 40, false, true}};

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
  float field_of_view;  // vertical, in radians
};

class Description {
 public:
  Description(const void* bytes, const Layout& layout)
      : bytes_(bytes), layout_(layout), tail_(layout.resource(layout.resource_count)) {}

  // No pointer in it is followed before this has passed.
  [[nodiscard]] bool fits() const {
    if (!is_readable(bytes_, tail_ + sizeof(TailStart) + sizeof(Size) + sizeof(TailEnd))) return false;
    const auto is_texture = [&](int index) { return handle(index) != nullptr && is_size(whole_size(index)); };
    return is_size(start().render_size) && is_texture(Layout::colour) && is_texture(layout_.output()) &&
           is_texture(Layout::depth) && is_texture(Layout::motion) && is_readable(list(), sizeof(void*));
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] GraphicsApi colours_api() const { return api_of(handle(Layout::colour)); }
  [[nodiscard]] void* list() const { return read<void*>(bytes_, layout_.list_at); }
  [[nodiscard]] TailStart start() const { return read<TailStart>(bytes_, tail_); }
  [[nodiscard]] Size output_size() const { return read<Size>(bytes_, tail_ + sizeof(TailStart)); }
  [[nodiscard]] TailEnd end(bool after_size) const {
    return read<TailEnd>(bytes_, tail_ + sizeof(TailStart) + (after_size ? sizeof(Size) : 0));
  }
  [[nodiscard]] std::uint32_t dispatch_flags() const { return read<std::uint32_t>(bytes_, tail_ + 68); }

  // In the shorter tail, the reset flag stands where the longer one has its frame time.
  [[nodiscard]] bool has_output_size() const {
    const TailEnd longer = end(true);
    return (output_size() == Size{} || is_size(output_size())) && longer.sharpens <= 1 && longer.reset <= 1 &&
           longer.frame_milliseconds >= 1e-6F;
  }

  // Either size may be unknown. Unless the game has announced dynamic resolution, the part in use can grow
  // only within this texture.
  [[nodiscard]] UpscaleCall::Texture texture(int index, Size size, Size largest, bool may_be_replaced) const {
    if (handle(index) == nullptr) return {};
    const GraphicsApi api = api_of(handle(index));
    if (api == GraphicsApi::other || api != colours_api()) fail(Fault::unsupported, other_api);
    const Size whole = whole_size(index);
    if (!is_size(largest)) largest = whole;
    if (!is_size(size)) size = largest;
    if (!may_be_replaced) largest = smaller_sides(largest, whole);
    return {handle(index), api == GraphicsApi::direct3d12 ? state(index) : common, size,
            larger_sides(largest, size), api};
  }

  [[nodiscard]] std::vector<std::byte> with_colour(const UpscaleCall::Texture& colour) const {
    // The description does not tell its length. FSR 2.2's tail, the longest, ends with a resource.
    constexpr std::size_t longest_tail = 512, page = 4096;
    std::vector<std::byte> copy(tail_ + longest_tail);
    const std::size_t past_page = (reinterpret_cast<std::uintptr_t>(bytes_) + copy.size()) % page;
    std::memcpy(copy.data(), bytes_, copy.size() - (is_readable(bytes_, copy.size()) ? 0 : past_page));

    std::byte* resource = &copy[layout_.resource(Layout::colour)];
    const std::uint32_t state = colour.api == GraphicsApi::direct3d12
                                    ? std::ranges::find(states(), colour.state, &NamedState::state)->value
                                    : state_value(Layout::colour);
    std::memcpy(resource, static_cast<const void*>(&colour.handle), sizeof(void*));
    std::memcpy(resource + layout_.size_at, &colour.largest, sizeof colour.largest);
    std::memcpy(resource + layout_.state_at, &state, sizeof state);
    return copy;
  }

 private:
  [[nodiscard]] void* handle(int index) const { return read<void*>(bytes_, layout_.resource(index)); }
  [[nodiscard]] Size whole_size(int index) const {
    return read<Size>(bytes_, layout_.resource(index) + layout_.size_at);
  }
  [[nodiscard]] std::uint32_t state_value(int index) const {
    return read<std::uint32_t>(bytes_, layout_.resource(index) + layout_.state_at);
  }

  [[nodiscard]] std::span<const NamedState> states() const {
    if (layout_.is_stand_alone_fsr2) return fsr2_states;
    // SDK 1.0 has the layout of its successors and other numbers. Its usual output would be in their common
    // state, and its usual inputs writable. Without such an input, a guess could make a wrong barrier.
    if (!layout_.may_be_first_sdk || state_value(layout_.output()) != 1) return current_states;
    if (((state_value(Layout::colour) | state_value(Layout::depth) | state_value(Layout::motion)) & 2) == 0) {
      fail(Fault::unsupported,
           "the game's FSR call has textures in an unknown state, which depends on FSR's version");
    }
    return first_sdk_states;
  }

  [[nodiscard]] DeclaredState state(int index) const {
    const std::span named = states();
    const auto found = std::ranges::find(named, state_value(index), &NamedState::value);
    if (found == named.end()) {
      fail(Fault::unsupported, "the game's FSR call has a texture in the unknown state {:#x}",
           state_value(index));
    }
    return found->state;
  }

  const void* bytes_;
  Layout layout_;
  std::size_t tail_;
};

Description find_layout(FsrInterface from, const void* description) {
  std::span<const Layout> layouts = fsr3_layouts;
  if (from == FsrInterface::ffx_api) layouts = ffx_api_layouts;
  if (from == FsrInterface::fsr3_wrapper) layouts = layouts.last(1);
  if (from == FsrInterface::fsr2) layouts = fsr2_layouts;
  for (const Layout& layout : layouts) {
    if (const Description candidate(description, layout); candidate.fits()) return candidate;
  }
  fail(Fault::unsupported, "the game's FSR call has a layout that relume does not know");
}

std::optional<relume_encoding> declared_encoding(const FsrContext& context, std::uint32_t dispatch_flags) {
  if ((dispatch_flags & pq_colour) != 0) return RELUME_ENCODING_PQ;
  if ((dispatch_flags & srgb_colour) != 0 || context.has(FsrContext::non_linear))
    return RELUME_ENCODING_DISPLAY;
  if (context.has(FsrContext::hdr)) return RELUME_ENCODING_LINEAR;
  return std::nullopt;
}

// An ffx-api description is a chain of parts, each of which starts with its type and the next part.
const void* find_part(const void* description, std::uint64_t type) {
  for (int link = 0; description != nullptr && link < 16; ++link) {
    if (read<std::uint64_t>(description, 0) == type) return description;
    description = read<const void*>(description, 8);
  }
  return nullptr;
}

}  // namespace

std::optional<FsrContext> read_context(FsrInterface from, const void* description) {
  const auto read_at = [](const void* base, std::size_t offset) {
    return FsrContext{read<std::uint32_t>(base, offset), read<Size>(base, offset + 4),
                      read<Size>(base, offset + 12)};
  };
  if (from != FsrInterface::ffx_api) {
    FsrContext context = read_at(description, 0);
    context.flags &= ~FsrContext::non_linear;  // there, that bit means something else
    if (from == FsrInterface::fsr3_wrapper && (context.flags & wrapper_hdr_input) != 0) {
      context.flags |= FsrContext::hdr;
    }
    return context;
  }
  const void* upscaler = find_part(description, create_upscaler_type);
  if (upscaler == nullptr) return std::nullopt;
  FsrContext context = read_at(upscaler, 16);
  context.on_direct3d12 = find_part(description, direct3d12_back_end_type) != nullptr;
  return context;
}

bool is_upscale(FsrInterface from, const void* description) {
  return from != FsrInterface::ffx_api || read<std::uint64_t>(description, 0) == ffx_upscale_type;
}

UpscaleCall read_upscale(FsrInterface from, const void* description, const FsrContext* context) {
  const FsrContext known = context != nullptr ? *context : FsrContext{};
  const Description given = find_layout(from, description);
  // Ports to Direct3D 11 number their back ends as they like.
  if (!known.on_direct3d12 && given.colours_api() != GraphicsApi::direct3d11)
    fail(Fault::unsupported, other_api);
  const bool is_api = from == FsrInterface::ffx_api;
  const bool has_output_size = is_api || (from != FsrInterface::fsr2 && given.has_output_size());
  const TailStart start = given.start();
  const TailEnd end = given.end(has_output_size);

  const bool dynamic = known.has(FsrContext::dynamic_resolution);
  const auto at_render_size = [&](int index) {
    return given.texture(index, start.render_size, known.largest_render, dynamic);
  };
  const auto at_output_size = [&](int index) {
    return given.texture(index, has_output_size ? given.output_size() : Size{}, known.largest_output, false);
  };
  UpscaleCall call{.commands = given.list(),
                   .colour = at_render_size(Layout::colour),
                   .motion = known.has(FsrContext::display_size_motion) ? at_output_size(Layout::motion)
                                                                        : at_render_size(Layout::motion),
                   .depth = at_render_size(Layout::depth),
                   .output = at_output_size(given.layout().output()),
                   .encoding = declared_encoding(known, is_api ? given.dispatch_flags() : 0),
                   .restores_states = !given.layout().is_stand_alone_fsr2};
  if (!known.has(FsrContext::auto_exposure))
    call.exposure = given.texture(Layout::exposure, {1, 1}, {1, 1}, true);

  relume_frame& frame = call.frame;
  frame.flags = RELUME_FRAME_JITTERED_COLOUR | (end.reset != 0 ? RELUME_FRAME_RESET : 0) |
                (known.has(FsrContext::jittered_motion) ? RELUME_FRAME_JITTERED_MOTION : 0);
  if (context != nullptr) {
    frame.depth_kind = known.has(FsrContext::inverted_depth) ? RELUME_DEPTH_INVERTED : RELUME_DEPTH_STANDARD;
  }
  frame.pre_exposure = end.pre_exposure != 0 ? end.pre_exposure : 1;  // as FSR takes it
  std::ranges::copy(start.jitter, frame.jitter);
  std::ranges::copy(start.motion_scale, frame.motion_scale);
  const float degrees = end.field_of_view * 180 / std::numbers::pi_v<float>;
  if (degrees >= 1 && degrees <= 179) frame.field_of_view = degrees;
  if (!known.has(FsrContext::infinite_depth)) {
    frame.camera_near = end.camera_near;
    frame.camera_far = end.camera_far;
  }
  return call;
}

std::vector<std::byte> with_colour(FsrInterface from, const void* description,
                                   const UpscaleCall::Texture& colour) {
  return find_layout(from, description).with_colour(colour);
}

}  // namespace relume::windows
