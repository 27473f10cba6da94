/* relume: a neural-rendering pass. This is its stable C99 interface; docs/api.md is the guide.
 *
 * - A call that can fail returns a relume_status, and relume_last_message() says why. Nothing throws or
 * aborts.
 * - Structs begin with their size, so that they can grow. Make each with its relume_*_init() function.
 *   relume_device_identity, relume_image and relume_sync have no size, and never grow.
 * - Any thread may call any function. Handles may be released in any order, and releasing NULL does nothing.
 * - Text and paths are UTF-8. */
#ifndef RELUME_RELUME_H
#define RELUME_RELUME_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(_WIN32) && defined(RELUME_EXPORTS)
#define RELUME_API __declspec(dllexport)
#elif defined(RELUME_EXPORTS)
#define RELUME_API __attribute__((visibility("default")))
#else
#define RELUME_API
#endif

#define RELUME_DETAIL_BLANK(type, name) \
  type name;                            \
  memset(&(name), 0, sizeof(name));     \
  (name).struct_size = sizeof(name)

#ifdef __cplusplus
extern "C" {
#endif

typedef struct relume_device relume_device;
typedef struct relume_model relume_model;
typedef struct relume_buffer relume_buffer;
typedef struct relume_semaphore relume_semaphore;
typedef struct relume_pass relume_pass;
typedef struct relume_recorder relume_recorder;
typedef struct relume_dump relume_dump;

/* ---- Status and log ---- */

/* Errors are negative. A positive status is no fault of the caller's, but there is no enhanced frame. */
typedef int32_t relume_status;
enum {
  RELUME_OK = 0,
  RELUME_PENDING = 1,   /* the job has not finished */
  RELUME_SKIPPED = 2,   /* the queue is full, or the pass is suspended */
  RELUME_TIMED_OUT = 3, /* the job, or its input, was later than the wait limit */
  RELUME_ERROR_ARGUMENT = -1,
  RELUME_ERROR_FILE = -2,        /* a file cannot be opened, read or written */
  RELUME_ERROR_FORMAT = -3,      /* a file's content is wrong */
  RELUME_ERROR_UNSUPPORTED = -4, /* past a limit, or not possible on this device or in this build */
  RELUME_ERROR_NO_DEVICE = -5,
  RELUME_ERROR_MEMORY = -6,
  RELUME_ERROR_DEVICE = -7, /* the driver failed; a pass that meets this stays stopped */
  RELUME_ERROR_INTERNAL = -8
};

RELUME_API const char* relume_version(void);

/* One line on this thread's latest status other than RELUME_OK. Valid until its next call. */
RELUME_API const char* relume_last_message(void);

typedef int32_t relume_log_level;
enum { RELUME_LOG_INFO = 0, RELUME_LOG_WARNING = 1, RELUME_LOG_ERROR = 2 };

/* Called from any thread, one call at a time. It must not call relume, or wait for a thread that does. NULL,
 * the default, is silence. */
typedef void (*relume_log_callback)(void* user, relume_log_level level, const char* message);
RELUME_API void relume_set_log(relume_log_callback callback, void* user);

/* ---- Devices ---- */

/* How another API knows a GPU. A field of all zeros is unknown. */
typedef struct relume_device_identity {
  uint8_t luid[8];
  uint8_t uuid[16];
  char pci_address[24]; /* "0000:03:00.0" */
} relume_device_identity;

typedef struct relume_device_info {
  uint32_t struct_size;
  int32_t is_gpu; /* 0 also for a Vulkan driver that runs on the CPU */
  int32_t is_integrated;
  int32_t compute_units; /* or threads */
  int32_t driver_version;
  int32_t runtime_version;
  uint64_t memory_bytes;
  uint64_t allocated_bytes; /* by relume on an open device: weights, passes and buffers */
  relume_device_identity identity;
  char id[32]; /* as relume_device_open takes it */
  char name[128];
  char architecture[32];
  char unusable[256]; /* why it cannot be opened; empty if it can */
} relume_device_info;

static inline relume_device_info relume_device_info_init(void) {
  RELUME_DETAIL_BLANK(relume_device_info, info);
  return info;
}

/* Describes the device at `index`, from 0. Past the last one it returns RELUME_ERROR_NO_DEVICE. */
RELUME_API relume_status relume_device_enumerate(uint32_t index, relume_device_info* info);

/* A kind of device. Its texts last as long as the library. */
typedef struct relume_backend_info {
  uint32_t struct_size;
  uint32_t pci_vendor; /* of the GPUs that it drives; 0 if it is bound to no maker */
  const char* name;    /* "hip", as in a device's id */
  const char* title;   /* "HIP" */
  int32_t is_gpu;
  int32_t reserved;
} relume_backend_info;

static inline relume_backend_info relume_backend_info_init(void) {
  RELUME_DETAIL_BLANK(relume_backend_info, info);
  return info;
}

/* In the order in which "auto" prefers them. Neither call loads a driver. */
RELUME_API uint32_t relume_backend_count(void);
RELUME_API relume_status relume_backend_describe(uint32_t index, relume_backend_info* info);

/* As relume_device_enumerate, but it loads only the driver of the back end with that name. If there is no
 * device at index 0, the message says why. */
RELUME_API relume_status relume_backend_enumerate(const char* name, uint32_t index, relume_device_info* info);

/* HIP is loaded from this file and no other. NULL, the default, takes the file that the environment variable
 * RELUME_HIP_RUNTIME names, or else searches. It fails once another file is loaded. */
RELUME_API relume_status relume_set_hip_runtime(const char* path);

/* `id` is "cpu", "reference", "cuda[:N]", "hip[:N]", "vulkan[:N]", or "auto" (also NULL): the best GPU, else
 * the CPU. */
RELUME_API relume_status relume_device_open(const char* id, relume_device** device);

/* Opens the GPU with that LUID, else that UUID, else that PCI address, by the first back end that can use it.
 * It never falls back to another GPU. */
RELUME_API relume_status relume_device_open_matching(const relume_device_identity* identity,
                                                     relume_device** device);
RELUME_API relume_status relume_device_describe(const relume_device* device, relume_device_info* info);
RELUME_API void relume_device_release(relume_device* device);

/* ---- Models ---- */

typedef struct relume_model_info {
  uint32_t struct_size;
  uint32_t blocks;
  char topology[32]; /* "full", "small", "tiny", "custom" or "chain" */
  uint32_t models;   /* more than one in a chain */
  int32_t needs_depth;
} relume_model_info;

static inline relume_model_info relume_model_info_init(void) {
  RELUME_DETAIL_BLANK(relume_model_info, info);
  return info;
}

/* The format is told by content. `network` picks "full" or "small" from a file with both; NULL takes the
 * file's main one. Nothing refers to the file or the memory afterwards. A built-in model's name will do for a
 * path, unless a file has that name. */
RELUME_API relume_status relume_model_load(const char* path, const char* network, relume_model** model);
RELUME_API relume_status relume_model_load_memory(const void* data, size_t bytes, const char* network,
                                                  relume_model** model);

/* "clarity" removes aliasing and blur, and is the default. "light" adds occlusion and bounced light, from
 * depth. */
RELUME_API relume_status relume_model_load_built_in(const char* name, relume_model** model);
RELUME_API relume_status relume_model_load_default(relume_model** model);

/* Seeded random weights for tests and timing: they improve no picture. "full", "small" or "tiny". */
RELUME_API relume_status relume_model_synthesize(const char* topology, uint32_t seed, relume_model** model);

/* Up to eight models as one. Each takes the result of the one before it, and has its own history. */
RELUME_API relume_status relume_model_chain(const relume_model* const* models, uint32_t count,
                                            relume_model** chain);
RELUME_API relume_status relume_model_describe(const relume_model* model, relume_model_info* info);
RELUME_API void relume_model_release(relume_model* model);

/* ---- Buffers and semaphores ---- */

typedef int32_t relume_memory_type;
enum {
  RELUME_MEMORY_OPAQUE_FD = 0,
  RELUME_MEMORY_OPAQUE_WIN32 = 1,
  RELUME_MEMORY_D3D12_HEAP = 2,
  RELUME_MEMORY_D3D12_RESOURCE = 3
};

typedef struct relume_external_memory {
  uint32_t struct_size;
  relume_memory_type type;
  intptr_t handle; /* a file descriptor or a HANDLE. It stays the caller's to close */
  uint64_t allocation_bytes;
  uint64_t offset; /* of the buffer in the allocation */
  uint64_t bytes;
  /* Optional: the buffer's bytes as the CPU sees them. If the import fails, the pass logs why and uses these.
   */
  void* host_fallback;
  int32_t dedicated;
  int32_t reserved;
} relume_external_memory;

static inline relume_external_memory relume_external_memory_init(void) {
  RELUME_DETAIL_BLANK(relume_external_memory, memory);
  return memory;
}

/* New device memory, zeroed. */
RELUME_API relume_status relume_buffer_create(relume_device* device, size_t bytes, relume_buffer** buffer);

/* The caller's device pointer (of the primary context on CUDA; any address on the CPU). It is not freed. */
RELUME_API relume_status relume_buffer_wrap(relume_device* device, void* address, size_t bytes,
                                            relume_buffer** buffer);

/* Import once and keep the buffer: it is slow, and some drivers never give the memory back. */
RELUME_API relume_status relume_buffer_import(relume_device* device, const relume_external_memory* memory,
                                              relume_buffer** buffer);

/* The device address; NULL if the device reaches the buffer only by copies from `host_fallback`. */
RELUME_API void* relume_buffer_address(const relume_buffer* buffer);

/* Both return when the copy is done. They do not wait for jobs. */
RELUME_API relume_status relume_buffer_write(relume_buffer* buffer, size_t offset, const void* data,
                                             size_t bytes);
RELUME_API relume_status relume_buffer_read(const relume_buffer* buffer, size_t offset, void* data,
                                            size_t bytes);
RELUME_API void relume_buffer_release(relume_buffer* buffer);

typedef int32_t relume_semaphore_type;
enum {
  RELUME_SEMAPHORE_TIMELINE_FD = 0,
  RELUME_SEMAPHORE_TIMELINE_WIN32 = 1,
  RELUME_SEMAPHORE_D3D12_FENCE = 2
};

/* The handle stays the caller's to close. RELUME_ERROR_UNSUPPORTED where the driver cannot import it. */
RELUME_API relume_status relume_semaphore_import(relume_device* device, relume_semaphore_type type,
                                                 intptr_t handle, relume_semaphore** semaphore);
RELUME_API void relume_semaphore_release(relume_semaphore* semaphore);

/* ---- Frames ---- */

/* Channels are named from the lowest address or bit, as DXGI names them. */
typedef int32_t relume_format;
enum {
  RELUME_FORMAT_NONE = 0, /* the image is absent */
  RELUME_FORMAT_RGBA8 = 1,
  RELUME_FORMAT_BGRA8 = 2,
  RELUME_FORMAT_RGB10A2 = 3,
  RELUME_FORMAT_BGR10A2 = 4,
  RELUME_FORMAT_RGBA16 = 5,
  RELUME_FORMAT_R11G11B10F = 6,
  RELUME_FORMAT_R9G9B9E5 = 7,
  RELUME_FORMAT_RGBA16F = 8,
  RELUME_FORMAT_RGBA32F = 9,
  RELUME_FORMAT_RG16F = 10,
  RELUME_FORMAT_RG32F = 11,
  RELUME_FORMAT_R16 = 12,
  RELUME_FORMAT_R24X8 = 13, /* normalised, in the low 24 bits of 32 */
  RELUME_FORMAT_R16F = 14,
  RELUME_FORMAT_R32F = 15
};

/* Bytes in a pixel; 0 for an unknown format. */
RELUME_API size_t relume_format_bytes(relume_format format);

/* Rows run from the top. The pixels lie in `buffer`, or at `host` if that is NULL. */
typedef struct relume_image {
  relume_format format;
  uint32_t width; /* of the part in use: nothing beyond it is read or written */
  uint32_t height;
  uint32_t row_pitch; /* bytes; 0 means no padding */
  void* host;
  relume_buffer* buffer;
  uint64_t offset; /* into the buffer. There, it and the pitch must be multiples of a pixel's size */
} relume_image;

static inline relume_image relume_host_image(relume_format format, uint32_t width, uint32_t height,
                                             const void* pixels) {
  relume_image image = {format, width, height, 0, (void*)pixels, NULL, 0};
  return image;
}

static inline relume_image relume_buffer_image(relume_format format, uint32_t width, uint32_t height,
                                               relume_buffer* buffer, uint64_t offset) {
  relume_image image = {format, width, height, 0, NULL, buffer, offset};
  return image;
}

/* A point in another API's work: a semaphore's value, or that of a 32-bit flag word in a buffer. A flag has
 * reached a value when their signed difference is not negative. Both NULL: no ordering. */
typedef struct relume_sync {
  relume_semaphore* semaphore;
  relume_buffer* flag_buffer;
  uint64_t flag_offset;
  uint64_t value;
} relume_sync;

typedef int32_t relume_encoding;
enum {
  RELUME_ENCODING_DISPLAY = 0, /* a finished sRGB-coded picture: no exposure, no curve */
  RELUME_ENCODING_LINEAR = 1,
  RELUME_ENCODING_SCRGB = 2,
  RELUME_ENCODING_PQ = 3
};

typedef int32_t relume_depth_kind;
enum {
  RELUME_DEPTH_DETECT = 0,   /* standard or inverted, judged from the values */
  RELUME_DEPTH_STANDARD = 1, /* 0 is near, 1 is far */
  RELUME_DEPTH_INVERTED = 2,
  RELUME_DEPTH_LINEAR = 3 /* distance */
};

enum {
  RELUME_FRAME_RESET = 1,            /* a cut: forget the history */
  RELUME_FRAME_STILL = 2,            /* nothing moved: use the history although there is no motion image */
  RELUME_FRAME_PREMULTIPLIED = 4,    /* colour is multiplied by alpha. Alpha itself is never changed */
  RELUME_FRAME_JITTERED_COLOUR = 8,  /* the pass runs before the upscaler */
  RELUME_FRAME_JITTERED_MOTION = 16, /* the motion vectors include the jitter */
  RELUME_FRAME_ESTIMATE_MOTION = 32, /* with no motion image: find motion and cuts from the colour */
  /* Frames were left out before this one. The history is of no use, but the scene is the same: the metered
   * exposure, and an async pass's residual, carry over. */
  RELUME_FRAME_GAP = 64
};

typedef struct relume_frame {
  uint32_t struct_size;
  uint32_t flags; /* RELUME_FRAME_* */

  /* Inputs. Only colour is required; the others may have any size. Those in host memory are copied before
   * relume_pass_submit returns. */
  relume_image colour;         /* RGBA8 to RGBA32F; up to 16384 a side and 2^26 pixels */
  relume_image motion;         /* RG16F, RG32F, RGBA16F or RGBA32F: previous position minus current */
  relume_image depth;          /* R16, R24X8, R16F or R32F */
  relume_image mask;           /* any colour format: green scales tone, blue scales structure */
  relume_image exposure_image; /* its first value stands for `exposure`; any float format */

  /* Outputs; give at least one of the first two. Those in host memory must stay valid until the job has
   * finished or relume_pass_wait has returned for it, and are written only if its status is RELUME_OK. */
  relume_image result;   /* the finished frame, with the colour's size and format. It may be the colour */
  relume_image residual; /* RGBA16F or RGBA32F, with the colour's size, for the caller to apply */
  relume_image used_exposure; /* R32F, 1 x 1: the exposure that the residual goes with */

  relume_sync wait;   /* before buffers are read. A flag's wait is bounded; a semaphore must be signalled */
  relume_sync signal; /* after buffers are written, whatever became of the job */

  int64_t number; /* seeds the noise. Negative: frames are counted from the last reset */
  relume_encoding encoding;
  relume_depth_kind depth_kind;
  float exposure;        /* colour is multiplied by exposure / pre_exposure. If either, or the quotient, is */
  float pre_exposure;    /* outside [2^-16, 2^14], the pass meters the frame instead */
  float motion_scale[2]; /* turns a motion value into pixels of the motion image, y down */
  float jitter[2];       /* in render pixels, as FSR takes it */
  float camera_near;     /* for the disocclusion test, in either order; 0 if unknown */
  float camera_far;

  /* For dynamic resolution: the most that the colour's size will be; both 0 if it is fixed. While these stay
   * the same, a change of the colour's size allocates nothing and keeps the history. */
  uint32_t largest_width;
  uint32_t largest_height;

  /* For light. Without normals it takes them from depth. */
  relume_image normals; /* RGBA16F or RGBA32F: x right, y up, z toward the camera */
  float field_of_view;  /* vertical, in degrees; 0 if unknown */
  int32_t reserved;
} relume_frame;

static inline relume_frame relume_frame_init(void) {
  RELUME_DETAIL_BLANK(relume_frame, frame);
  frame.number = -1;
  frame.pre_exposure = 1;
  frame.motion_scale[0] = frame.motion_scale[1] = 1;
  return frame;
}

/* ---- Settings ---- */

typedef int32_t relume_style;
enum { RELUME_STYLE_DEFAULT = 0, RELUME_STYLE_NATURAL = 1, RELUME_STYLE_CINEMATIC = 2 };

/* How linear colour becomes the picture that the network sees. */
typedef int32_t relume_curve;
enum {
  RELUME_CURVE_REINHARD = 0,
  RELUME_CURVE_SRGB = 1,
  RELUME_CURVE_SHOULDER = 2,
  RELUME_CURVE_SHOULDER_MAX = 3
};

/* What may change from frame to frame. */
typedef struct relume_settings {
  uint32_t struct_size;
  relume_style style;     /* larger values count as cinematic */
  float tone;             /* 0 to 2 */
  float structure;        /* 0 to 2 */
  float skin;             /* 0 to 2, or -1 to follow structure */
  int32_t auto_mask;      /* the network finds skin by itself */
  int32_t tone_channels;  /* 0 zeroes the network's two tone inputs */
  float intensity;        /* 0 to 2; 0 leaves every bit alone */
  float colour_strength;  /* 0 to 1; with the shoulder curves, 0 changes luminance only */
  float head_scale;       /* 0 to 1: the factor on the network's colour output */
  float model_resolution; /* 0.25 to 1: the network's picture as a share of each side */
  relume_curve curve;
  int32_t history;          /* 0: none is kept. In an offline pass every frame then stands alone */
  int32_t clamp_off_screen; /* motion that leaves the picture takes the edge's history instead of none */
  int32_t disocclusion;     /* no history where depth shows that the surface was hidden */
  /* 0 to 2, or -1 for 1: the strength of light. Above 0, the built-in light runs first if the pass has none.
   */
  float light;
  int32_t passes; /* 1 to 8: how many times the models run */
} relume_settings;

static inline relume_settings relume_settings_init(void) {
  RELUME_DETAIL_BLANK(relume_settings, settings);
  settings.tone = settings.structure = settings.intensity = settings.colour_strength = 1;
  settings.skin = settings.light = -1;
  settings.auto_mask = settings.tone_channels = settings.history = settings.passes = 1;
  settings.head_scale = 0.03125F;
  settings.model_resolution = 1;
  return settings;
}

/* Hosts and bindings can list, parse and save the settings without naming any. Every value is a float. */
typedef int32_t relume_setting_type;
enum {
  RELUME_SETTING_NUMBER = 0,
  RELUME_SETTING_SWITCH = 1, /* 0 is "off" and 1 is "on" */
  RELUME_SETTING_CHOICE = 2  /* an index into `words` */
};

enum {
  RELUME_SETTING_RESETS_HISTORY = 1, /* when it changes */
  RELUME_SETTING_HAS_AUTO = 2,       /* besides its range, it takes -1, which is spelled "auto" */
  RELUME_SETTING_FOR_LINEAR = 4,     /* it does nothing to frames of RELUME_ENCODING_DISPLAY */
  RELUME_SETTING_FOR_SEQUENCES = 8,  /* it does nothing to a single picture */
  RELUME_SETTING_WHOLE = 16          /* a number that must be whole */
};

/* Its texts last as long as the library. */
typedef struct relume_setting_info {
  uint32_t struct_size;
  relume_setting_type type;
  const char* name;         /* "head-scale": --head-scale on the command line, HeadScale in relume.ini */
  const char* field;        /* of relume_settings: "head_scale" */
  const char* summary;      /* one line for a help text */
  const char* const* words; /* for the values from 0 to `highest`; NULL for a number */
  float lowest;
  float highest;
  float default_value;
  uint32_t flags; /* RELUME_SETTING_RESETS_HISTORY and the rest */
} relume_setting_info;

static inline relume_setting_info relume_setting_info_init(void) {
  RELUME_DETAIL_BLANK(relume_setting_info, info);
  return info;
}

RELUME_API uint32_t relume_setting_count(void);

/* `index` is below relume_setting_count(). The order suits a menu, and may differ between releases. */
RELUME_API relume_status relume_setting_describe(uint32_t index, relume_setting_info* info);

/* `name` is a setting's name or its field. A value out of range is refused and nothing changes. */
RELUME_API relume_status relume_setting_get(const relume_settings* settings, const char* name, float* value);
RELUME_API relume_status relume_setting_set(relume_settings* settings, const char* name, float value);

/* Whether a change of that setting could change the model's result, while the others are as given. */
RELUME_API relume_status relume_model_obeys(const relume_model* model, const relume_settings* settings,
                                            const char* name, int32_t* obeys);

/* ---- Passes ---- */

typedef int32_t relume_mode;
enum {
  RELUME_MODE_OFFLINE = 0, /* no clock rules: every frame is processed, however long it takes */
  RELUME_MODE_INLINE = 1,  /* real time: a frame gets its own residual within the wait limit, or none */
  RELUME_MODE_ASYNC = 2    /* real time: a frame gets the newest finished residual at once, which lags */
};

typedef struct relume_pass_options {
  uint32_t struct_size;
  relume_mode mode;
  uint32_t queue_length;  /* 1 to 16 unfinished jobs. When full, offline waits and real time skips */
  uint32_t wait_limit_ms; /* 50 to 1000 */
} relume_pass_options;

static inline relume_pass_options relume_pass_options_init(void) {
  RELUME_DETAIL_BLANK(relume_pass_options, options);
  options.queue_length = 3;
  options.wait_limit_ms = 200;
  return options;
}

enum {
  RELUME_REPORT_HISTORY = 1,      /* the previous frame's history was used */
  RELUME_REPORT_ZERO_COPY = 2,    /* no image went through host memory */
  RELUME_REPORT_METERED = 4,      /* the exposure is the pass's own */
  RELUME_REPORT_ASYNC = 8,        /* the residual, and the figures below, are those of `residual_job` */
  RELUME_REPORT_NOT_FINITE = 16,  /* the network gave NaN or infinity; those pixels are unchanged */
  RELUME_REPORT_RESET = 32,       /* nothing carried over to this frame */
  RELUME_REPORT_DUMP_FAILED = 64, /* offline: the frame is whole, but its dump is not. The log says why */
  RELUME_REPORT_NO_DEPTH = 128    /* light did nothing, for want of depth */
};

typedef struct relume_report {
  uint32_t struct_size;
  uint32_t flags; /* RELUME_REPORT_* */
  uint64_t job;
  uint64_t residual_job; /* whose residual the outputs hold; 0 if none */
  uint32_t frame_number; /* that seeded the noise */
  uint32_t model_width;
  uint32_t model_height;
  float exposure;
  float encoded_mean; /* if metered */
  float wait_ms;      /* by the device's clock: for `wait` and for uploads */
  float device_ms;    /* from colour on the device to outputs on the device */
  float network_ms;   /* the network's part of that */
} relume_report;

static inline relume_report relume_report_init(void) {
  RELUME_DETAIL_BLANK(relume_report, report);
  return report;
}

typedef int32_t relume_pass_state;
enum { RELUME_PASS_RUNNING = 0, RELUME_PASS_SUSPENDED = 1, RELUME_PASS_STOPPED = 2 };

typedef struct relume_statistics {
  uint32_t struct_size;
  relume_pass_state state;
  uint64_t submitted; /* jobs: completed + timed_out + failed + in_flight */
  uint64_t completed;
  uint64_t timed_out;
  uint64_t failed;
  uint64_t in_flight;
  uint64_t skipped;     /* frames that became no job */
  uint64_t resets;      /* of the history, the first frame included */
  uint64_t host_copies; /* images that went through host memory */
  char reason[256];     /* why the latest frame was not enhanced; empty if it was */
} relume_statistics;

static inline relume_statistics relume_statistics_init(void) {
  RELUME_DETAIL_BLANK(relume_statistics, statistics);
  return statistics;
}

/* Loads the weights, which passes of one device and model share. `options` may be NULL. */
RELUME_API relume_status relume_pass_create(relume_device* device, const relume_model* model,
                                            const relume_pass_options* options, relume_pass** pass);

/* For the frames submitted from now on. A value out of range is refused and nothing changes. */
RELUME_API relume_status relume_pass_configure(relume_pass* pass, const relume_settings* settings);

/* Optional: allocates what frames like this one need, so that the first is not late. It touches no pixel.
 * It waits for the jobs in flight; a real-time pass gives up at its limit, with RELUME_TIMED_OUT. */
RELUME_API relume_status relume_pass_prepare(relume_pass* pass, const relume_frame* frame);

/* Queues a frame. Jobs count from 1; `job` may be NULL. With any status but RELUME_OK there is no job:
 * nothing will be written or signalled, and the caller shows its own frame. */
RELUME_API relume_status relume_pass_submit(relume_pass* pass, const relume_frame* frame, uint64_t* job);

/* Waits until the job's `signal` has been handed to the driver, not until it is reached. Vulkan asks for that
 * before a present that depends on it. A real-time pass returns RELUME_PENDING at its limit; the job goes on.
 * If the job has ended without a signal, this returns its error. */
RELUME_API relume_status relume_pass_flush(relume_pass* pass, uint64_t job);

/* The status of one of the last 64 jobs; 0 is the latest submitted. A real-time pass waits no longer than its
 * limit, and then gives the job up. `report` may be NULL. */
RELUME_API relume_status relume_pass_wait(relume_pass* pass, uint64_t job, relume_report* report);

/* The same without waiting: it may return RELUME_PENDING. Job 0 is the latest finished. */
RELUME_API relume_status relume_pass_poll(relume_pass* pass, uint64_t job, relume_report* report);

/* Submits and waits. */
RELUME_API relume_status relume_pass_run(relume_pass* pass, const relume_frame* frame, relume_report* report);
RELUME_API relume_status relume_pass_statistics(const relume_pass* pass, relume_statistics* statistics);

/* Finishes the jobs in flight first. */
RELUME_API void relume_pass_release(relume_pass* pass);

/* ---- Recorders ---- */

/* A recorder puts the pass into the caller's own commands: a CUstream, a hipStream_t, or a VkCommandBuffer of
 * a device from relume_vulkan.h. It has no thread, and one thread at a time may use it. Its frames' images
 * lie in buffers, and they have no `wait` or `signal`. Frames must run in the order of their recording, on
 * one queue. Any may be left out: the next one that runs then goes without history.
 *
 * The latest `frames_in_flight` frames, 1 to 16, can be retired. */
RELUME_API relume_status relume_recorder_create(relume_device* device, const relume_model* model,
                                                uint32_t frames_in_flight, relume_recorder** recorder);
RELUME_API relume_status relume_recorder_configure(relume_recorder* recorder,
                                                   const relume_settings* settings);

/* Allocates what such frames need under the present settings. Call it before the first frame and after a
 * change of size, images or settings, once the recorded frames have run or been given up. */
RELUME_API relume_status relume_recorder_prepare(relume_recorder* recorder, const relume_frame* frame);

/* Never waits, and allocates no device memory. The frame sees all that `commands` did before, and all that
 * follows sees its outputs. A refused frame records nothing. Jobs count from 1; `job` may be NULL. */
RELUME_API relume_status relume_recorder_record(relume_recorder* recorder, const relume_frame* frame,
                                                void* commands, uint64_t* job);

/* The frame's report, or RELUME_PENDING if its commands have not run. It never waits, and need not be called.
 */
RELUME_API relume_status relume_recorder_retire(const relume_recorder* recorder, uint64_t job,
                                                relume_report* report);

/* Its frames must have run or been given up. */
RELUME_API void relume_recorder_release(relume_recorder* recorder);

/* ---- Dumps ---- */

/* Writes the next `frames` frames into an existing folder, starting with a reset so that they replay exactly.
 * Their numbers follow the highest in the folder, so no dump is replaced. */
RELUME_API relume_status relume_pass_dump(relume_pass* pass, const char* folder, uint32_t frames);

/* `path` is a dump's dlssnr_meta<number>.json. */
RELUME_API relume_status relume_dump_load(const char* path, relume_dump** dump);

/* The dumped frame, without outputs, and its settings. The pixels are the dump's, and colour is RGBA32F. */
RELUME_API relume_status relume_dump_describe(const relume_dump* dump, relume_frame* frame,
                                              relume_settings* settings);
RELUME_API void relume_dump_release(relume_dump* dump);

#ifdef __cplusplus
}
#endif

#undef RELUME_DETAIL_BLANK

#endif
