// The C API: the table of settings.
#include "pass/settings.hpp"

#include "api/boundary.hpp"

using namespace relume;
using namespace relume::jobs;
using namespace relume::pass;

uint32_t relume_setting_count() { return all_settings().size(); }

relume_status relume_setting_describe(uint32_t index, relume_setting_info* info) {
  return guarded([&] {
    check_range("index", index, 0, relume_setting_count() - 1);
    const Setting& setting = all_settings()[index];
    relume_setting_info description = relume_setting_info_init();
    description.type = setting.type;
    description.name = setting.name;
    description.field = setting.field;
    description.summary = setting.summary;
    description.words = setting.words;
    description.lowest = setting.lowest;
    description.highest = setting.highest;
    description.default_value = setting.get(relume_settings_init());
    description.flags = setting.flags;
    write_struct(info, description, "info");
  });
}

relume_status relume_setting_get(const relume_settings* settings, const char* name, float* value) {
  return guarded([&] {
    const Setting& setting = setting_named(&required(name, "name"));
    required(value, "value") = setting.get(read_struct(settings, relume_settings_init(), "settings"));
  });
}

relume_status relume_setting_set(relume_settings* settings, const char* name, float value) {
  return guarded([&] {
    const Setting& setting = setting_named(&required(name, "name"));
    relume_settings changed = read_struct(settings, relume_settings_init(), "settings");
    setting.set(changed, value);
    write_struct(settings, changed, "settings");
    if (setting.get(read_struct(settings, relume_settings_init(), "settings")) != value) {
      fail(Fault::unsupported, "{} is newer than the header that these settings come from", setting.field);
    }
  });
}
