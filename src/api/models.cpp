// The C API: models.
#include <span>

#include "api/boundary.hpp"
#include "jobs/handles.hpp"
#include "model/formats/built_in.hpp"
#include "model/formats/load.hpp"
#include "model/synthetic.hpp"
#include "pass/settings.hpp"

using namespace relume;
using namespace relume::jobs;

namespace {

NetworkChoice network_choice(const char* text) {
  return text == nullptr || *text == '\0' ? NetworkChoice::automatic : parse_network_choice(text);
}

Topology topology_named(std::string_view name) {
  for (const Topology& topology : {Topology::full(), Topology::small(), Topology::tiny()}) {
    if (topology.name() == name) return topology;
  }
  fail(Fault::invalid_argument, "'{}' is no topology; use full, small or tiny", printable(name));
}

Model built_in(std::string_view name) {
  const Bytes content = formats::built_in_content(name);
  if (content.empty())
    fail(Fault::invalid_argument, "'{}' is no built-in model; use clarity or light", printable(name));
  return load_model(content, name);
}

// One for all passes, so that those of a device share its weights.
std::shared_ptr<const Model> built_in_light() {
  static const auto& light = *new auto(std::make_shared<const Model>(built_in("light")));
  return light;
}

relume_model* model_handle(Model model) {
  return new relume_model{{{std::make_shared<const Model>(std::move(model))}, built_in_light}};
}

}  // namespace

relume_status relume_model_load(const char* path, const char* network, relume_model** model) {
  return make_handle(model,
                     [&] { return model_handle(load_model(path_from(path), network_choice(network))); });
}

relume_status relume_model_load_memory(const void* data, size_t bytes, const char* network,
                                       relume_model** model) {
  return make_handle(model, [&] {
    const Bytes content(&required(static_cast<const std::byte*>(data), "data"), bytes);
    return model_handle(load_model(content, "the model in memory", network_choice(network)));
  });
}

relume_status relume_model_load_built_in(const char* name, relume_model** model) {
  return make_handle(model, [&] { return model_handle(built_in(&required(name, "name"))); });
}

relume_status relume_model_load_default(relume_model** model) {
  return relume_model_load_built_in("clarity", model);
}

relume_status relume_model_synthesize(const char* topology, uint32_t seed, relume_model** model) {
  return make_handle(model, [&] {
    if (seed > largest_seed)
      fail(Fault::invalid_argument, "seed is {}; it must be from 0 to {}", seed, largest_seed);
    return model_handle(
        synthetic_model(topology_named(&required(topology, "topology")), static_cast<int>(seed)));
  });
}

relume_status relume_model_chain(const relume_model* const* models, uint32_t count, relume_model** chain) {
  return make_handle(chain, [&] {
    pass::check_range("the number of models", count, 1, pass::Models::most);
    pass::Models all{.light = built_in_light};
    for (const relume_model* model : std::span(&required(models, "models"), count)) {
      std::ranges::copy(required(model, "a model").models.list, std::back_inserter(all.list));
    }
    pass::check_range("the number of models", static_cast<double>(all.list.size()), 1, pass::Models::most);
    return new relume_model{std::move(all)};
  });
}

relume_status relume_model_describe(const relume_model* model, relume_model_info* info) {
  return guarded([&] {
    const auto& list = required(model, "model").models.list;
    relume_model_info description = relume_model_info_init();
    for (const auto& each : list) description.blocks += each->blocks.size();
    copy_text(description.topology, sizeof description.topology,
              list.size() == 1 ? list[0]->topology.name() : "chain");
    description.models = list.size();
    description.needs_depth = model->models.lists_light() ? 1 : 0;
    write_struct(info, description, "info");
  });
}

relume_status relume_model_obeys(const relume_model* model, const relume_settings* settings, const char* name,
                                 int32_t* obeys) {
  return guarded([&] {
    const char* setting = pass::setting_named(&required(name, "name")).name;
    const relume_settings given = read_struct(settings, relume_settings_init(), "settings");
    required(obeys, "obeys") = required(model, "model").models.obey(setting, given) ? 1 : 0;
  });
}

void relume_model_release(relume_model* model) { delete model; }
