#version 460
#extension GL_GOOGLE_include_directive : require
// One frame stage, named by STAGE: a thread a pixel. Each file here is the twin of the header of that name in
// src/frame, which has the reasons. Its structs have the same bytes, and a C++ bool is the low byte of a uint.
#include "language.glsl"

// RoundingModeRTE for halves, and SignedZeroInfNanPreserve for floats.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 16);
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);

layout(push_constant) uniform Call {
  Address stage_address;
  ivec2 extent;
};

// Mesa 26's lavapipe loads from an address that all lanes share even in a branch that none of them takes. So
// what may be absent is loaded outside any branch.
Address never_null(Address address) { return address != 0 ? address : stage_address; }

#include "frame/rgb.glsl"
#include "frame/image.glsl"
#include "frame/readings.glsl"
#include "frame/noise.glsl"
#include "frame/curves.glsl"
#include "frame/source.glsl"
#include "frame/delivery.glsl"
#include "frame/history.glsl"
#include "frame/meter.glsl"
#include "frame/survey.glsl"
#include "frame/resample.glsl"
#include "frame/pyramid.glsl"
#include "frame/matching.glsl"
#include "frame/motion.glsl"
#include "frame/features.glsl"
#include "frame/compose.glsl"
#include "frame/neighbours.glsl"
#include "frame/places.glsl"
#include "frame/surroundings.glsl"
#include "frame/gain.glsl"

layout(local_size_x = 32, local_size_y = 8) in;
layout(buffer_reference, buffer_reference_align = 16, scalar) restrict readonly buffer Arguments { STAGE stage; };

void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(at, extent))) run(Arguments(stage_address).stage, at);
}
