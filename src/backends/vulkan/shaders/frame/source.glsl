const int encoding_display = 0, encoding_linear = 1, encoding_pq = 2;

struct SourcePixel {
  uvec4 texel;
  bool changeable;
  float coverage;
  vec3 straight, exposed, proxy;
};

struct Source {
  Image image;
  int encoding;
  int curve;
  uint premultiplied;
  float colour_strength;
};

bvec3 is_light(vec3 p) {
  return bvec3(ivec3(greaterThanEqual(p, vec3(0))) & ivec3(lessThanEqual(p, vec3(largest_half))));
}
vec3 light_or_zero(vec3 p) { return mix(vec3(0), p, is_light(p)); }

SourcePixel read_light(Source source, ivec2 at) {
  const uvec4 texel = load_texel(source.image, at);
  const vec4 stored = decode_colour(source.image.format, texel);
  SourcePixel pixel = {texel, is_finite(stored.rgb), 1, stored.rgb, vec3(0), vec3(0)};
  if (is_set(source.premultiplied)) {
    const bool covered = stored.a >= least_half && stored.a <= largest_half;
    pixel.changeable = pixel.changeable && covered;
    pixel.coverage = covered ? stored.a : 1;
    pixel.straight = 1 / pixel.coverage * stored.rgb;
  }
  if (source.encoding == encoding_pq) pixel.straight = decode_pq(pixel.straight);
  return pixel;
}

SourcePixel read(Source source, ivec2 at, float exposure) {
  SourcePixel pixel = read_light(source, at);
  if (source.encoding == encoding_display) {
    pixel.proxy = saturate(pixel.straight);
  } else {
    pixel.exposed = exposure * light_or_zero(pixel.straight);
    pixel.proxy = tone_map(source.curve, pixel.exposed);
  }
  return pixel;
}

// The proxy at the network's size, whether or not it was shrunk.
vec3 proxy_at(Source source, Map shrunk, ivec2 at, float exposure) {
  return exists(shrunk) ? halves_at(shrunk, at).rgb : read(source, at, exposure).proxy;
}

uvec4 apply(Source source, SourcePixel pixel, vec3 residual, float exposure) {
  if (source.encoding != encoding_display) residual *= held_share(source.curve, pixel.exposed);
  if (!pixel.changeable || residual == vec3(0)) return pixel.texel;
  vec3 colour;
  if (source.encoding == encoding_display) {
    colour = pixel.coverage * saturate(pixel.straight + residual);
    if (source.image.format == rgba16f) colour = from_halves(to_halves_toward_zero(colour)).rgb;
  } else {
    const vec3 exposed =
        undo_tone_map(source.curve, pixel.exposed, pixel.proxy, pixel.proxy + residual, source.colour_strength);
    colour = mix(pixel.straight, 1 / exposure * exposed, is_light(pixel.straight));
    if (source.encoding == encoding_pq) colour = encode_pq(colour);
    colour *= pixel.coverage;
  }
  return encode_colour(source.image.format, colour, pixel.texel);
}

struct Outputs {
  Image result, residual, used_exposure;
  Address input_late, receipt;
  uint stamp;
  uint padding;
};

void write(Outputs outputs, ivec2 at, Source source, SourcePixel pixel, vec3 change, float exposure) {
  const uint is_late = load4(never_null(outputs.input_late));
  if (!pixel.changeable || (outputs.input_late != 0 && is_late != 0)) change = vec3(0);
  if (exists(outputs.result)) store_texel(outputs.result, at, apply(source, pixel, change, exposure));
  if (outputs.residual.format == rgba16f) store(address_of(outputs.residual, at), to_halves(change));
  if (outputs.residual.format == rgba32f) store(address_of(outputs.residual, at), floatBitsToUint(vec4(change, 0)));
  if (at == ivec2(0)) {
    if (exists(outputs.used_exposure)) store(outputs.used_exposure.pixels, floatBitsToUint(exposure));
    if (outputs.receipt != 0) store(outputs.receipt, outputs.stamp);
  }
}
