// What training/native.py calls. It is compiled as CUDA for a GPU, and as C++ otherwise.
#include "paths.hpp"
#include "raster.hpp"

namespace relume::training {

#if defined(__CUDACC__)
#define RELUME_JOB __device__

// A warp takes a tile of 8 by 4 pixels, whose rays stay close together.
template <class Job>
__global__ void __launch_bounds__(64) run_job(Size size, Job job) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < size.width && y < size.height) job(blockIdx.z, x, y);
}

template <class Job>
int for_each_pixel(void* stream, int pictures, Size size, Job job) {
  const dim3 grid(divide_up(size.width, 8), divide_up(size.height, 8), pictures);
  run_job<<<grid, dim3(8, 8), 0, static_cast<cudaStream_t>(stream)>>>(size, job);
  return cudaGetLastError();
}
#else
#define RELUME_JOB

template <class Job>
int for_each_pixel(void* /*stream*/, int pictures, Size size, Job job) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < pictures * size.height; ++row) {
    for (int x = 0; x < size.width; ++x) job(row / size.height, x, row % size.height);
  }
  return 0;
}
#endif

template <class Value>
RELUME_PORTABLE frame::Map<Value> one_of(Value* maps, int index, Size size) {
  return {maps + static_cast<std::size_t>(index) * size.width * size.height, size};
}

extern "C" int view_floats() { return sizeof(View) / sizeof(float); }

extern "C" int build_tree(const Box* boxes, int count, int leaf_size, Node* nodes, int* order) {
  return TreeBuilder({boxes, boxes + count}, leaf_size, nodes, order).build();
}

// Each view gives `frames` pictures, of which the last is at time 0. Each picture has a jitter.
extern "C" int draw(void* stream, const World* shared, const View* views, int count, int frames, int width,
                    int height, int samples, const Point* jitter, RasterPixel* pictures) {
  const World world = *shared;
  const Size size{width, height};
  return for_each_pixel(stream, count * frames, size, [=] RELUME_JOB(int picture, int x, int y) {
    const Moment moment{world, views[picture / frames], static_cast<float>(picture % frames + 1 - frames)};
    const Point pixel = Point{x + 0.5F, y + 0.5F} + jitter[picture];
    one_of(pictures, picture, size)(x, y) = raster(moment, size, pixel, samples);
  });
}

extern "C" int trace(void* stream, const World* shared, const View* views, int count, int frames, int width,
                     int height, int paths_per_sample, int seed, Layers* pictures) {
  const World world = *shared;
  const Size size{width, height};
  return for_each_pixel(stream, count * frames, size, [=] RELUME_JOB(int picture, int x, int y) {
    const Moment moment{world, views[picture / frames], static_cast<float>(picture % frames + 1 - frames)};
    one_of(pictures, picture, size)(x, y) = trace_layers(moment, size, {x + 0.5F, y + 0.5F}, paths_per_sample,
                                                         frame::noise_seed(x, y, seed + picture));
  });
}

// The engine's stages, on a batch. `sums` has three maps of 48 by 48 for each picture.
extern "C" int surrounding_lanes(void* stream, int count, int width, int height, frame::Half4* proxies,
                                 float* distances, const float* vertical_slopes, frame::Place* places,
                                 frame::Half4* normals, frame::Surroundings* surroundings,
                                 frame::Surroundings* sums, frame::Features* features) {
  using frame::SumSurroundingsStage;
  constexpr int rounds = SumSurroundingsStage::rounds;
  const Size size{width, height}, room = SumSurroundingsStage::size_after(1);

  int error = for_each_pixel(stream, count, size, [=] RELUME_JOB(int picture, int x, int y) {
    frame::Readings readings{};
    readings.depth_kind = frame::DepthKind::linear;
    const frame::Image depth{reinterpret_cast<std::byte*>(one_of(distances, picture, size).values),
                             frame::Format::r32f, 4, 4U * width, size};
    const float slope = vertical_slopes[picture];
    const frame::DepthView view{{depth, {1, 1}}, {}, {slope * width / height, slope}};
    frame::PlaceStage{view, one_of(proxies, picture, size), &readings, one_of(places, picture, size),
                      one_of(normals, picture, size)}(x, y);
  });
  error |= for_each_pixel(stream, count, size, [=] RELUME_JOB(int picture, int x, int y) {
    frame::HorizonStage{one_of(places, picture, size), one_of(normals, picture, size),
                        2 * vertical_slopes[picture] / height, one_of(surroundings, picture, size)}(x, y);
  });
  for (int round = 1; round <= rounds; ++round) {
    const Size extent = SumSurroundingsStage::size_after(round);
    error |= for_each_pixel(stream, count, extent, [=] RELUME_JOB(int picture, int x, int y) {
      frame::Surroundings* results = one_of(sums, picture * rounds + round - 1, room).values;
      frame::Map<frame::Surroundings> parts = one_of(surroundings, picture, size);
      if (round > 1)
        parts = {results - room.width * room.height, SumSurroundingsStage::size_after(round - 1)};
      SumSurroundingsStage{parts, {results, extent}}(x, y);
    });
  }
  return error | for_each_pixel(stream, count, size, [=] RELUME_JOB(int picture, int x, int y) {
           frame::SurroundingLanesStage{one_of(places, picture, size), one_of(normals, picture, size),
                                        one_of(surroundings, picture, size),
                                        one_of(sums, picture * rounds + rounds - 1, room).values,
                                        one_of(features, picture, size)}(x, y);
         });
}

}  // namespace relume::training
