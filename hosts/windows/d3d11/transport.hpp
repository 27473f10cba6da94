// Takes one Direct3D 11 device's textures to the pass and back.
#pragma once

#include "windows/d3d11/carrier.hpp"
#include "windows/d3d11/depth_hooks.hpp"
#include "windows/d3d12/scene.hpp"

namespace relume::d3d11 {

// One thread at a time. A frame that cannot be taken goes through untouched, and the cause is thrown.
class Transport {
 public:
  Transport(ComPtr<ID3D11Device> device, hosts::GameSession& session);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  // Returns the texture that the upscaler should get for its colour, if there is one.
  std::optional<windows::UpscaleCall::Texture> enhance(const windows::UpscaleCall& call, d3d12::Place place);
  void enhance(const Screen& screen, const void* key);

  // The context or swap chain is out of use, so its pass may go to another.
  void forget(const void* key);
  [[nodiscard]] ID3D11Device* device() const { return gpu_.device.Get(); }

 private:
  struct Guide {
    Converter::Source source;
    Size size, largest;
  };
  struct Scene {
    Texture* colour = nullptr;
    Size size, largest;
    Guide motion, depth, exposure;
    relume_frame frame = relume_frame_init();
    bool is_replaced = false;  // the game's colour stays as it is
  };

  [[nodiscard]] Guide guide_of(const windows::UpscaleCall::Texture& given, DXGI_FORMAT (*view)(DXGI_FORMAT),
                               const char* role) const;
  // Returns our texture with the result, or null.
  Texture* enhance(const void* key, const std::shared_ptr<hosts::View>& view, const Scene& scene);
  Inputs& inputs_for(const void* key, const Scene& scene);
  void gather(const Scene& scene, const Inputs& inputs);
  void give_back(const Scene& scene, const Input& colour);
  void use_copies(const std::string& why);
  const Converter& converter();

  const Gpu gpu_;
  hosts::GameSession& session_;
  std::optional<Converter> converter_;
  std::unique_ptr<Carrier> carrier_;
  bool shares_ = true;
  std::map<const void*, Inputs> inputs_;
  bool model_wants_depth_ = false;
};

}  // namespace relume::d3d11
