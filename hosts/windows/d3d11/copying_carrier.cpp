#include <cstring>
#include <list>

#include "common/dlssnr_on_amd_lines.hpp"
#include "windows/d3d11/carrier.hpp"
#include "windows/d3d12/formats.hpp"

namespace relume::d3d11 {
namespace {

Texture* staging_of(const Input& input) { return static_cast<Texture*>(input.twin.Get()); }

class Mapping {
 public:
  Mapping(ID3D11DeviceContext* context, const Input& input) : context_(context), input_(input) {
    check(context->Map(staging_of(input), 0, D3D11_MAP_READ_WRITE, 0, &rows_), "Map");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { context_->Unmap(staging_of(input_), 0); }

  [[nodiscard]] relume_image image(relume_format format) const {
    relume_image image = relume_host_image(format, input_.size.width, input_.size.height, rows_.pData);
    image.row_pitch = rows_.RowPitch;
    return image;
  }

 private:
  ID3D11DeviceContext* context_;
  const Input& input_;
  D3D11_MAPPED_SUBRESOURCE rows_{};
};

hosts::GameGpu identify(const Gpu& gpu) {
  DXGI_ADAPTER_DESC adapter{};
  check(adapter_of(gpu)->GetDesc(&adapter), "IDXGIAdapter::GetDesc");
  hosts::GameGpu identified{.host_applies_async = false};
  std::memcpy(identified.identity.luid, &adapter.AdapterLuid, sizeof(LUID));
  return identified;
}

class CopyingCarrier final : public Carrier {
 public:
  CopyingCarrier(const Gpu& gpu, hosts::GameSession& session)
      : gpu_(gpu), log_(session.log()), passes_(session, identify(gpu)) {}

  std::shared_ptr<hosts::View> begin_frame(const void* key) override { return passes_.begin_frame(key); }
  void forget(const void* key) override { passes_.forget(key); }

  void allocate(Input& input, UINT bindings) override {
    input.texture = make_texture(gpu_.device.Get(), description_of(input, bindings));
    D3D11_TEXTURE2D_DESC staging = description_of(input, 0);
    staging.Usage = D3D11_USAGE_STAGING;
    staging.CPUAccessFlags = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE;
    input.twin = make_texture(gpu_.device.Get(), staging).Get();
  }

  bool run(const void* /*key*/, const std::shared_ptr<hosts::View>& view, Inputs& inputs,
           relume_frame frame) override {
    ID3D11DeviceContext* context = gpu_.context.Get();
    const Input& colour = inputs.colour;
    for (const Input* input : {&inputs.colour, &inputs.motion, &inputs.depth, &inputs.exposure})
      copy_part(context, staging_of(*input), input->texture.Get(), input->size);

    std::list<Mapping> mappings;
    const auto image = [&](const Input& input, relume_format format) {
      return input.size.area() == 0 ? relume_image{} : mappings.emplace_back(context, input).image(format);
    };
    frame.result = frame.colour = image(colour, d3d12::colour_format(colour.format).format);
    frame.motion = image(inputs.motion, RELUME_FORMAT_RG32F);
    frame.depth = image(inputs.depth, RELUME_FORMAT_R32F);
    frame.exposure_image = image(inputs.exposure, RELUME_FORMAT_R32F);
    view->complete(frame);
    if (!prepare(view, inputs, frame) || !run(*view, frame)) return false;
    mappings.clear();

    const hosts::Settings& settings = view->settings();
    copy_part(context, colour.texture.Get(), staging_of(colour), colour.size,
              settings.split_view ? static_cast<int>(settings.split_position * colour.size.width) : 0);
    return true;
  }

 private:
  // Allocates outside any job, whose wait limit it would break.
  bool prepare(const std::shared_ptr<hosts::View>& view, Inputs& inputs, const relume_frame& frame) {
    const float resolution = view->settings().look.model_resolution;
    if (inputs.prepared_view.lock() == view && inputs.prepared_resolution == resolution) return true;
    if (view->mode() != RELUME_MODE_OFFLINE && view->pass().statistics().in_flight != 0) return false;
    view->pass().prepare(frame);
    inputs.prepared_view = view;
    inputs.prepared_resolution = resolution;
    log_.once(hosts::lines::copied, hosts::name_of(view->mode()), "through staging textures");
    return true;
  }

  static bool run(hosts::View& view, const relume_frame& frame) {
    const std::uint64_t job = view.pass().submit(frame);
    if (job == 0) return false;
    view.sent();
    api::Outcome outcome;
    outcome.status = relume_pass_wait(view.pass().get(), job, &outcome.report);
    view.finished(outcome);
    return outcome.status == RELUME_OK;
  }

  const Gpu& gpu_;
  hosts::Log& log_;
  hosts::GameDevice passes_;
};

}  // namespace

std::unique_ptr<Carrier> make_copying_carrier(const Gpu& gpu, hosts::GameSession& session) {
  return std::make_unique<CopyingCarrier>(gpu, session);
}

}  // namespace relume::d3d11
