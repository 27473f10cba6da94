// What every shader takes from GLSL's extensions. Memory is reached by address, as in the other back ends.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require

// DenormPreserve for halves. The host takes out the float controls that a device lacks.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 16);

// A loop over registers, which only constants can index.
#define UNROLLED(index, count) [[unroll]] for (int index = 0; index < (count); ++index)
// The same for up to four turns, in and around products. In shaders without matrices, NVIDIA's driver would leave
// such loops rolled and their registers in memory.
#if defined(FAMILY_nvidia_plain)
#define WRITTEN_OUT(index, count, statement) \
  {                                          \
    int index = 0;                           \
    {                                        \
      statement;                             \
    }                                        \
    if (++index < (count)) {                 \
      statement;                             \
    }                                        \
    if (++index < (count)) {                 \
      statement;                             \
    }                                        \
    if (++index < (count)) {                 \
      statement;                             \
    }                                        \
  }
#else
#define WRITTEN_OUT(index, count, statement) \
  UNROLLED(index, count) {                   \
    statement;                               \
  }
#endif
// Unrolling these would let the compiler hoist loads until the registers run out.
#define ROLLED(index, count) [[dont_unroll]] for (uint index = 0; index < uint(count); ++index)

// Addresses move in 64 bits, so that a constant step folds into the load. A 32-bit index might wrap.
#define Address uint64_t

#define DECLARE_ACCESS(bytes, Type)                                                                        \
  layout(buffer_reference, buffer_reference_align = bytes, scalar) buffer Any##bytes { Type value; };      \
  layout(buffer_reference, buffer_reference_align = bytes, scalar) restrict readonly buffer Fixed##bytes { \
    Type value;                                                                                            \
  };                                                                                                       \
  Type load##bytes(Address address) { return Any##bytes(address).value; }                                  \
  Type load_fixed##bytes(Address address) { return Fixed##bytes(address).value; }                          \
  void store(Address address, Type value) { Any##bytes(address).value = value; }

// load_fixed is for memory that the shader does not write. A Radeon can read that through its scalar unit.
DECLARE_ACCESS(4, uint)
DECLARE_ACCESS(8, uvec2)
DECLARE_ACCESS(16, uvec4)

// NaN gives the bound, which GLSL's own min and max do not promise.
#define DECLARE_BOUNDS(Type)                                                              \
  spirv_instruction(set = "GLSL.std.450", id = 79) Type at_most(Type value, Type bound);  \
  spirv_instruction(set = "GLSL.std.450", id = 80) Type at_least(Type value, Type bound); \
  Type limit(Type value, Type low, Type high) { return at_most(at_least(value, low), high); }

DECLARE_BOUNDS(float)
DECLARE_BOUNDS(vec2)
DECLARE_BOUNDS(vec3)
DECLARE_BOUNDS(f16vec2)

const float largest_half = 65504;
