// The numbers of Layout<Family> in gpu/wave/layout.hpp, and of the family's matrix instruction.
// OPERAND_PIECES is how many times eight halves of an operand a lane holds.
#if defined(FAMILY_plain) || defined(FAMILY_lavapipe)
#define TOKEN_LANES 1
#elif defined(FAMILY_nvidia) || defined(FAMILY_nvidia_plain)
#define TOKEN_LANES 4
#else
#define TOKEN_LANES 2
#endif

#if defined(FAMILY_plain) || defined(FAMILY_nvidia_plain)
#define MATRIX_SIDE 0
#elif defined(FAMILY_lavapipe)
#define MATRIX_SIDE 8
#else
#define MATRIX_SIDE 16
#endif

#if defined(FAMILY_rdna3)
#define TEAM_THREADS 128
#define OPERAND_PIECES 2
#else
#define TEAM_THREADS 64
#define OPERAND_PIECES 1
#endif

#if defined(FAMILY_rdna4)
#define CODE_BYTES 1
#else
#define CODE_BYTES 2
#endif

// Two neighbouring channels of a token. A Radeon's sums are binary32.
#if TOKEN_LANES == 2
#define REAL_BYTES 4
#define Real float
#define Pair vec2
#else
#define REAL_BYTES 2
#define Real float16_t
#define Pair f16vec2
#endif
