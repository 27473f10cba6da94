/* relume inside a Vulkan program: on its device, and in its command buffers. docs/vulkan.md is the guide, and
 * relume.h's rules hold here too. A build without the Vulkan back end lacks these functions. */
#ifndef RELUME_RELUME_VULKAN_H
#define RELUME_RELUME_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "relume.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The device ---- */

/* The instance must have been made with an apiVersion of 1.3 or later. */
typedef struct relume_vulkan_gpu {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  VkPhysicalDevice physical_device;
} relume_vulkan_gpu;

typedef struct relume_vulkan_request relume_vulkan_request;

/* Adds the features and extensions of the best tier that the GPU offers to a request for a device. A feature
 * that has a place in one of the structs on `info`'s chain is set there, so those must be writable.
 * RELUME_ERROR_UNSUPPORTED names what the GPU lacks. */
RELUME_API relume_status relume_vulkan_request_create(const relume_vulkan_gpu* gpu,
                                                      const VkDeviceCreateInfo* info,
                                                      relume_vulkan_request** request);

/* For vkCreateDevice. It points into the request and into whatever `info` pointed to. */
RELUME_API const VkDeviceCreateInfo* relume_vulkan_request_info(const relume_vulkan_request* request);
RELUME_API void relume_vulkan_request_release(relume_vulkan_request* request);

typedef struct relume_vulkan_device {
  uint32_t struct_size;
  uint32_t queue_family; /* it must run compute shaders. Recorded frames go to one queue of this family */
  relume_vulkan_gpu gpu;
  VkDevice device;
  /* What the device was made with, which chooses the tier. Give one of the two. */
  const relume_vulkan_request* request;
  const VkDeviceCreateInfo* made_with;
  /* relume submits here to test the device, to load weights and to run passes; never to record or retire. */
  VkQueue queue;
  /* Optional, for a queue that other threads use meanwhile: called with 1 before each submission, and 0
   * after. */
  void (*lock_queue)(void* user, int32_t locked);
  void* user;
  PFN_vkGetDeviceProcAddr get_device_proc_addr; /* optional; a layer gives the next layer's */
} relume_vulkan_device;

static inline relume_vulkan_device relume_vulkan_device_init(void) {
  relume_vulkan_device device;
  memset(&device, 0, sizeof device);
  device.struct_size = sizeof device;
  return device;
}

/* Compiles and runs a test, which can take seconds the first time. Release all that was made from the result
 * before you destroy the VkDevice. */
RELUME_API relume_status relume_vulkan_adopt(const relume_vulkan_device* vulkan, relume_device** device);

/* The first `bytes` of a buffer of the adopted device, made with VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT.
 * It is not destroyed. relume_buffer_read, relume_buffer_write and flags also need the transfer usages. */
RELUME_API relume_status relume_vulkan_buffer_wrap(relume_device* device, VkBuffer vulkan, size_t bytes,
                                                   relume_buffer** buffer);

/* ---- Frames in images ---- */

/* The top left corner of the first level and layer of a single-sampled image. It needs
 * VK_IMAGE_USAGE_TRANSFER_SRC_BIT to be read, and VK_IMAGE_USAGE_TRANSFER_DST_BIT to be written. */
typedef struct relume_vulkan_image {
  VkImage image;        /* VK_NULL_HANDLE: the frame's own image, in a buffer, counts */
  VkImageLayout layout; /* that it has before the frame, and again afterwards */
  VkFormat format;
  uint32_t width;
  uint32_t height;
} relume_vulkan_image;

typedef struct relume_vulkan_images {
  uint32_t struct_size;
  relume_vulkan_image colour;
  relume_vulkan_image motion;
  relume_vulkan_image depth;  /* a depth format needs a queue with graphics */
  relume_vulkan_image result; /* if the frame has no output at all, the colour is finished in place */
} relume_vulkan_images;

static inline relume_vulkan_images relume_vulkan_images_init(void) {
  relume_vulkan_images images;
  memset(&images, 0, sizeof images);
  images.struct_size = sizeof images;
  return images;
}

/* relume_recorder_prepare and relume_recorder_record, with images in place of those of the frame. */
RELUME_API relume_status relume_vulkan_prepare(relume_recorder* recorder, const relume_frame* frame,
                                               const relume_vulkan_images* images);
RELUME_API relume_status relume_vulkan_record(relume_recorder* recorder, const relume_frame* frame,
                                              const relume_vulkan_images* images, VkCommandBuffer commands,
                                              uint64_t* job);

#ifdef __cplusplus
}
#endif

#endif
