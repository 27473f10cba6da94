vec3 unit(vec3 p) { return inversesqrt(dot(p, p) + 1e-36) * p; }

const uint solid_bit = 1u << 31;

struct Place {
  vec3 point;
  uint paint;
};

Place place_at(Map places, ivec2 at) {
  const uvec4 words = load16(address_of(places, at, 16));
  return Place(uintBitsToFloat(words.xyz), words.w);
}

bool is_solid(Place place) { return (place.paint & solid_bit) != 0; }
vec3 colour_of(Place place) { return from_packed_unorm(place.paint, 10, false).rgb; }

struct DepthView {
  Guide depth;
  DepthRange range;
  vec2 slopes;
  Guide given_normals;
};

float distance_at(DepthView view, ivec2 texel, int kind) {
  if (kind == depth_unknown) return 0;
  const float value = scalar_at(view.depth.image, texel);
  if (kind == depth_standard && value >= 1) return 0;
  if (kind == depth_inverted && value <= 0) return 0;
  if (view.depth.image.format == r16f && value >= largest_half) return 0;
  const float found = distance_of(view.range, value, kind);
  return found > 1e-6 && found < 1e9 ? found : 0;
}

vec3 ray(DepthView view, ivec2 texel) {
  const ivec2 size = view.depth.image.size;
  return vec3(view.slopes * (ivec2(1, -1) * (2 * texel + 1 - size)) * (1 / vec2(size)), 1);
}

float distance_ratio(DepthView view, ivec2 texel, float own, int kind) {
  const float nothing = 1e9;
  if (any(greaterThanEqual(uvec2(texel), uvec2(view.depth.image.size)))) return nothing;
  const float other = distance_at(view, texel, kind);
  return other > 0 ? other * (1 / own) : nothing;
}

vec3 tangent(DepthView view, ivec2 texel, ivec2 stride, float own_distance, int kind) {
  const float gap = 1.05;
  const float before = distance_ratio(view, texel - stride, own_distance, kind);
  const float after = distance_ratio(view, texel + stride, own_distance, kind);
  const vec3 own = ray(view, texel), next = ray(view, texel + stride);
  if (before > gap && after > gap) return next - own;
  return abs(before - 1) < abs(after - 1) ? own - before * ray(view, texel - stride) : after * next - own;
}

vec3 normal_at(DepthView view, ivec2 at, float ahead, int kind) {
  if (exists(view.given_normals)) {
    const vec3 stored = colour_at(view.given_normals, at), given = unit(vec3(stored.rg, -stored.b));
    if (is_finite(stored) && dot(given, given) > 0.5) return given;
  }
  const ivec2 texel = texel_of(view.depth, at), stride = max(ivec2(floor(view.depth.texels_per_pixel + 0.5)), 1);
  return unit(cross(tangent(view, texel, ivec2(stride.x, 0), ahead, kind),
                    tangent(view, texel, ivec2(0, stride.y), ahead, kind)));
}

struct PlaceStage {
  DepthView view;
  Map proxy;
  Readings readings;
  Map places, normals;
};

void run(PlaceStage stage, ivec2 at) {
  const int kind = stage.readings.depth_kind;
  const ivec2 texel = texel_of(stage.view.depth, at);
  const float ahead = distance_at(stage.view, texel, kind);
  const bool solid = ahead > 0;
  const vec3 colour = halves_at(stage.proxy, at).rgb;
  const uint paint = to_packed_unorm(colour, 10, false, solid ? solid_bit : 0);
  store(address_of(stage.places, at, 16), uvec4(floatBitsToUint((solid ? ahead : 1) * ray(stage.view, texel)), paint));
  const vec3 normal = solid ? normal_at(stage.view, at, ahead, kind) : vec3(0);
  set_halves(stage.normals, at, to_halves(vec4(normal, luminance(colour))));
}
