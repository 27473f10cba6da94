/* Enhances a few frames that lie in ordinary memory.  Usage: example_host_memory [MODEL] */
#include <relume/relume.h>
#include <stdio.h>
#include <stdlib.h>

enum { width = 256, height = 144 };
static uint8_t pixels[height][width][4];

static void check(relume_status status) {
  if (status == RELUME_OK) return;
  fprintf(stderr, "relume: %s\n", relume_last_message());
  exit(1);
}

static void render(void) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const uint8_t pixel[4] = {(uint8_t)x, (uint8_t)y, (x / 16 + y / 16) % 2 ? 200 : 40, 255};
      memcpy(pixels[y][x], pixel, sizeof pixel);
    }
  }
}

int main(int count, char** arguments) {
  relume_device* device;
  relume_model* model;
  relume_pass* pass;
  check(relume_device_open("auto", &device));
  check(count > 1 ? relume_model_load(arguments[1], NULL, &model) : relume_model_load_default(&model));
  check(relume_pass_create(device, model, NULL, &pass));

  relume_settings settings = relume_settings_init();
  settings.intensity = 0.8F;
  check(relume_pass_configure(pass, &settings));

  relume_frame frame = relume_frame_init();
  frame.colour = frame.result = relume_host_image(RELUME_FORMAT_RGBA8, width, height, pixels);
  frame.flags = RELUME_FRAME_STILL; /* a moving scene gives frame.motion instead */

  for (int index = 0; index < 3; ++index) {
    relume_report report = relume_report_init();
    render();
    check(relume_pass_run(pass, &frame, &report));
    printf("frame %d: %.2f ms, history %s, first pixel %d %d %d\n", index, report.device_ms,
           report.flags & RELUME_REPORT_HISTORY ? "on" : "off", pixels[0][0][0], pixels[0][0][1],
           pixels[0][0][2]);
  }

  relume_pass_release(pass);
  relume_model_release(model);
  relume_device_release(device);
  return 0;
}
