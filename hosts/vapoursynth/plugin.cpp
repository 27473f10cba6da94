// core.relume.Enhance and its arguments. docs/vapoursynth.md describes them.
#include <algorithm>

#include "base/error.hpp"
#include "vapoursynth/filter.hpp"

namespace relume::vapoursynth {
namespace {

constexpr int default_warmup = 8, most_warmup = 1000;

std::string argument_name(const relume_setting_info& setting) {
  std::string name = setting.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string signature() {
  std::string text =
      "clip:vnode;depth:vnode:opt;motion:vnode:opt;model:data[]:opt;network:data:opt;device:data:opt;"
      "warmup:int:opt;exposure:float:opt;field_of_view:float:opt;motion_scale:float[]:opt;";
  for (const relume_setting_info& setting : api::list_settings()) {
    const char* type = setting.type == RELUME_SETTING_CHOICE ? "data" : "float";
    text += fmt::format("{}:{}:opt;", argument_name(setting),
                        setting.type == RELUME_SETTING_SWITCH ? "int" : type);
  }
  return text;
}

class Arguments {
 public:
  Arguments(const VSAPI& vs, const VSMap* map) : vs_(vs), map_(map) {}

  [[nodiscard]] int count(const char* name) const { return std::max(vs_.mapNumElements(map_, name), 0); }

  [[nodiscard]] float number(const char* name, float otherwise, int index = 0) const {
    if (index >= count(name)) return otherwise;
    return vs_.mapGetType(map_, name) == ptInt ? static_cast<float>(vs_.mapGetInt(map_, name, index, nullptr))
                                               : vs_.mapGetFloatSaturated(map_, name, index, nullptr);
  }
  [[nodiscard]] std::string text(const char* name, const char* otherwise, int index = 0) const {
    return index < count(name) ? vs_.mapGetData(map_, name, index, nullptr) : otherwise;
  }
  [[nodiscard]] Node clip(const char* name) const {
    return {count(name) > 0 ? vs_.mapGetNode(map_, name, 0, nullptr) : nullptr, {&vs_}};
  }

 private:
  const VSAPI& vs_;
  const VSMap* map_;
};

Clips clips_of(const VSAPI& vs, const Arguments& arguments) {
  Clips clips{arguments.clip("clip"), arguments.clip("depth"), arguments.clip("motion")};
  const int frames = vs.getVideoInfo(clips.colour.get())->numFrames;
  const auto check = [&](const char* name, const Node& node, const char* wanted, auto fits) {
    if (!node) return;
    const VSVideoInfo& info = *vs.getVideoInfo(node.get());
    if (!fits(info.format) || (info.format.sampleType == stInteger && info.format.bitsPerSample > 16))
      fail(Fault::invalid_argument, "{} must be {}; convert it with resize", name, wanted);
    if (info.numFrames < frames)
      fail(Fault::invalid_argument, "{} has {} frames, and the clip {}", name, info.numFrames, frames);
  };
  check("clip", clips.colour, "RGB of 8 to 16 bits, RGBH or RGBS",
        [](const VSVideoFormat& format) { return format.colorFamily == cfRGB; });
  check("depth", clips.depth, "GRAY of 9 to 16 bits, GRAYH or GRAYS",
        [](const VSVideoFormat& format) { return format.colorFamily == cfGray && format.bitsPerSample > 8; });
  check("motion", clips.motion, "RGBH or RGBS", [](const VSVideoFormat& format) {
    return format.colorFamily == cfRGB && format.sampleType == stFloat;
  });
  return clips;
}

relume_settings settings_of(const Arguments& arguments) {
  relume_settings settings = relume_settings_init();
  for (const relume_setting_info& setting : api::list_settings()) {
    const std::string name = argument_name(setting);
    if (arguments.count(name.c_str()) == 0) continue;
    if (setting.type == RELUME_SETTING_CHOICE) {
      api::set_setting(settings, setting, arguments.text(name.c_str(), ""));
    } else {
      api::set_setting(settings, setting.name, arguments.number(name.c_str(), 0));
    }
  }
  return settings;
}

// `network` is for the DLL among the models.
api::Model model_of(const Arguments& arguments) {
  const int count = arguments.count("model");
  if (count == 0) return api::Model::load_default();
  std::vector<api::Model> models;
  for (int index = 0; index < count; ++index) {
    const std::string name = arguments.text("model", "", index);
    models.push_back(
        api::Model::load(name, count == 1 || name.ends_with(".dll") ? arguments.text("network", "") : ""));
  }
  return api::Model::chain(models);
}

relume_frame shared_by_frames(const Arguments& arguments) {
  if (arguments.count("motion_scale") != 0 && arguments.count("motion_scale") != 2)
    fail(Fault::invalid_argument, "motion_scale takes two numbers");
  relume_frame frame = relume_frame_init();
  frame.exposure = arguments.number("exposure", 0);
  frame.field_of_view = arguments.number("field_of_view", 0);
  frame.depth_kind = RELUME_DEPTH_LINEAR;
  for (int axis = 0; axis < 2; ++axis) frame.motion_scale[axis] = arguments.number("motion_scale", 1, axis);
  return frame;
}

void warn_of_idle_parts(const api::Model& model, const relume_settings& settings, bool has_depth,
                        const VSAPI& vs, VSCore* core) {
  if (!has_depth && (settings.light > 0 || (settings.light < 0 && model.info().needs_depth != 0)))
    vs.logMessage(mtWarning, "relume: light does nothing without depth", core);
  for (const relume_setting_info& setting : api::list_settings()) {
    if (api::get_setting(settings, setting.name) != setting.default_value &&
        !model.obeys(settings, setting.name))
      vs.logMessage(mtWarning, fmt::format("relume: the model ignores {}", argument_name(setting)).c_str(),
                    core);
  }
}

void VS_CC enhance(const VSMap* in, VSMap* out, void* /*user*/, VSCore* core, const VSAPI* vs) try {
  const Arguments arguments(*vs, in);
  Clips clips = clips_of(*vs, arguments);
  const relume_frame like = shared_by_frames(arguments);
  const float warmup = arguments.number("warmup", default_warmup);
  if (warmup < 0 || warmup > most_warmup)
    fail(Fault::invalid_argument, "warmup must be from 0 to {}", most_warmup);
  const relume_settings settings = settings_of(arguments);
  const api::Model model = model_of(arguments);
  warn_of_idle_parts(model, settings, clips.depth != nullptr, *vs, core);

  api::Pass pass(api::Device(arguments.text("device", "auto")), model);
  pass.configure(settings);
  VSCoreInfo info{};
  vs->getCoreInfo(core, &info);
  Filter::publish(std::make_unique<Filter>(*vs, std::move(clips),
                                           ClipPass(*vs, std::move(pass), like, settings.history != 0),
                                           static_cast<int>(warmup), info.numThreads),
                  out, core);
} catch (const std::exception& error) {
  vs->mapSetError(out, fmt::format("relume: {}", error.what()).c_str());
}

}  // namespace
}  // namespace relume::vapoursynth

VS_EXTERNAL_API(void) VapourSynthPluginInit2(VSPlugin* plugin, const VSPLUGINAPI* vs) {
  vs->configPlugin("org.relume.relume", "relume", "relume " RELUME_VERSION_TEXT ": neural rendering",
                   VS_MAKE_VERSION(1, 0), VS_MAKE_VERSION(4, 0), 0, plugin);
  vs->registerFunction("Enhance", relume::vapoursynth::signature().c_str(), "clip:vnode;",
                       relume::vapoursynth::enhance, nullptr, plugin);
}
