#include "windows/d3d11/transport.hpp"

#include "common/dlssnr_on_amd_lines.hpp"
#include "windows/d3d12/formats.hpp"

namespace relume::d3d11 {
namespace {

using windows::UpscaleCall;

// Null unless it is a plain 2D texture.
Texture* texture_of(const UpscaleCall::Texture& given) {
  ComPtr<Texture> texture;  // which the game keeps
  if (given.handle == nullptr ||
      FAILED(static_cast<IUnknown*>(given.handle)->QueryInterface(IID_PPV_ARGS(&texture))))
    return nullptr;
  return description_of(texture.Get()).SampleDesc.Count == 1 ? texture.Get() : nullptr;
}

}  // namespace

Transport::Transport(ComPtr<ID3D11Device> device, hosts::GameSession& session)
    : gpu_(std::move(device)), session_(session) {
  try {
    if (!session.settings()->zero_copy) fail(Fault::unsupported, "ZeroCopy is off");
    carrier_ = make_sharing_carrier(gpu_, session);
  } catch (const Failure& failure) {
    use_copies(failure.what());
  }
}

Transport::~Transport() {
  stop_finding_depth();
  carrier_->finish();
}

void Transport::use_copies(const std::string& why) {
  session_.log().once("interop: {}", why);
  if (carrier_) carrier_->finish();
  inputs_.clear();
  carrier_ = make_copying_carrier(gpu_, session_);
  shares_ = false;
}

const Converter& Transport::converter() { return converter_ ? *converter_ : converter_.emplace(gpu_); }

void Transport::forget(const void* key) {
  carrier_->forget(key);
  if (inputs_.contains(key)) carrier_->finish();
  inputs_.erase(key);
}

// A guide that cannot be read costs the history, not the frame.
Transport::Guide Transport::guide_of(const UpscaleCall::Texture& given, DXGI_FORMAT (*view)(DXGI_FORMAT),
                                     const char* role) const {
  Texture* texture = texture_of(given);
  if (texture == nullptr) return {};
  const D3D11_TEXTURE2D_DESC description = description_of(texture);
  if (view(description.Format) == DXGI_FORMAT_UNKNOWN ||
      (description.BindFlags & D3D11_BIND_SHADER_RESOURCE) == 0) {
    session_.log().once("unsupported {} format {}; going on without it", role,
                        static_cast<int>(description.Format));
    return {};
  }
  const Size size = windows::smaller_sides(given.size, size_of(texture));
  return {{texture, view(description.Format), size}, size, given.largest};
}

std::optional<UpscaleCall::Texture> Transport::enhance(const UpscaleCall& call, d3d12::Place place) {
  const std::shared_ptr<hosts::View> view = carrier_->begin_frame(call.context);
  if (!view) return std::nullopt;
  const hosts::Settings& settings = view->settings();
  const bool after = place == d3d12::Place::after_upscaler;
  const UpscaleCall::Texture& given = after ? call.output : call.colour;
  Texture* colour = texture_of(given);
  Texture* input = texture_of(call.colour);
  if (colour == nullptr || input == nullptr)
    fail(Fault::unsupported, "the game's colour is not a plain 2D texture");

  Scene scene{.colour = colour,
              .size = windows::smaller_sides(given.size, size_of(colour)),
              .largest = given.largest,
              .frame = d3d12::frame_of(call, description_of(input).Format, place, settings),
              .is_replaced = !after};
  scene.frame.largest_width = scene.largest.width;
  scene.frame.largest_height = scene.largest.height;
  if (after || settings.history_before_upscaler)
    scene.motion = guide_of(call.motion, d3d12::float_view, "motion");
  if (settings.use_depth) scene.depth = guide_of(call.depth, d3d12::depth_view, "depth");
  if (settings.use_game_exposure && settings.exposure == 0)
    scene.exposure = guide_of(call.exposure, d3d12::float_view, "exposure");
  Texture* result = enhance(call.context, view, scene);
  if (result == nullptr || after) return std::nullopt;
  return {
      {result, windows::DeclaredState::common, scene.size, scene.largest, windows::GraphicsApi::direct3d11}};
}

void Transport::enhance(const Screen& screen, const void* key) {
  const std::shared_ptr<const hosts::Settings> settings = session_.settings();
  const ComPtr<Texture> buffer = screen.back_buffer();
  const Size size = size_of(buffer.Get());
  const bool wants_depth = settings->show_depth || hosts::names_light(*settings) || model_wants_depth_;
  if (!wants_depth) stop_finding_depth();
  const DepthWatch::Found depth = wants_depth ? find_depth(gpu_, size, *settings) : DepthWatch::Found{};
  session_.show_depth(depth.description);

  if (const std::shared_ptr<hosts::View> view = carrier_->begin_frame(key)) {
    Scene scene{.colour = buffer.Get(), .size = size, .largest = size};
    scene.frame.flags = RELUME_FRAME_ESTIMATE_MOTION;
    scene.frame.encoding = screen.encoding();
    model_wants_depth_ = view->asks_for_light();
    if (depth.source && model_wants_depth_) {
      scene.depth = {*depth.source, size, size};
      scene.frame.depth_kind = depth.direction;
    }
    enhance(key, view, scene);
  }
  if (!depth.source || !settings->show_depth) return;
  const Converter::Shows shows =
      depth.direction == RELUME_DEPTH_INVERTED ? Converter::Shows::reversed_depth : Converter::Shows::depth;
  gpu_.borrow([&] { converter().draw(buffer.Get(), size, *depth.source, shows); });
}

Inputs& Transport::inputs_for(const void* key, const Scene& scene) {
  Inputs& inputs = inputs_[key];
  const auto provide = [&](Input& input, Size size, Size largest, DXGI_FORMAT format, UINT bindings) {
    if ((std::exchange(input.size, size).area() == 0) != (size.area() == 0)) inputs.prepared_view.reset();
    if (size.area() == 0 || (input.twin && input.largest == largest && input.format == format)) return;
    carrier_->finish();
    inputs.prepared_view.reset();
    input = {size, largest, format};
    carrier_->allocate(input, bindings | D3D11_BIND_SHADER_RESOURCE);
  };
  const auto provide_guide = [&](Input& input, const Guide& guide, DXGI_FORMAT format) {
    provide(input, guide.size, guide.largest, format, D3D11_BIND_RENDER_TARGET);
  };
  provide(inputs.colour, scene.size, scene.largest, description_of(scene.colour).Format, 0);
  provide_guide(inputs.motion, scene.motion, DXGI_FORMAT_R32G32_FLOAT);
  provide_guide(inputs.depth, scene.depth, DXGI_FORMAT_R32_FLOAT);
  provide_guide(inputs.exposure, scene.exposure, DXGI_FORMAT_R32_FLOAT);
  return inputs;
}

Texture* Transport::enhance(const void* key, const std::shared_ptr<hosts::View>& view, const Scene& scene) {
  if (const DXGI_FORMAT format = description_of(scene.colour).Format;
      d3d12::colour_format(format).format == RELUME_FORMAT_NONE)
    fail(Fault::unsupported, hosts::lines::unsupported_format, static_cast<int>(format));
  Inputs* inputs = nullptr;
  try {
    inputs = &inputs_for(key, scene);
  } catch (const Failure& failure) {
    if (!shares_) throw;
    use_copies(fmt::format("the game's textures cannot be shared: {}", failure.what()));
    return nullptr;
  }
  bool has_result = false;
  gpu_.borrow([&] {
    gather(scene, *inputs);
    has_result = carrier_->run(key, view, *inputs, scene.frame);
    if (has_result && !scene.is_replaced) give_back(scene, inputs->colour);
  });
  return has_result ? inputs->colour.texture.Get() : nullptr;
}

void Transport::gather(const Scene& scene, const Inputs& inputs) {
  const Input& colour = inputs.colour;
  if (description_of(scene.colour).SampleDesc.Count > 1) {
    gpu_.context->ResolveSubresource(colour.texture.Get(), 0, scene.colour, 0, colour.format);
  } else {
    copy_part(gpu_.context.Get(), colour.texture.Get(), scene.colour, scene.size);
  }
  for (const auto& [guide, input] : {std::pair{&scene.motion, &inputs.motion},
                                     {&scene.depth, &inputs.depth},
                                     {&scene.exposure, &inputs.exposure}}) {
    if (guide->size.area() > 0) converter().draw(input->texture.Get(), guide->size, guide->source);
  }
}

void Transport::give_back(const Scene& scene, const Input& colour) {
  if (description_of(scene.colour).SampleDesc.Count == 1)
    return copy_part(gpu_.context.Get(), scene.colour, colour.texture.Get(), scene.size);
  converter().draw(scene.colour, scene.size, {colour.texture.Get(), colour.format, scene.size});
}

}  // namespace relume::d3d11
