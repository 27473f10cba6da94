#pragma once

#include <relume/relume.h>

#include <span>
#include <string_view>
#include <variant>

// The one table of the look settings. The C API, dumps, the command line and the game hosts all read it.
namespace relume::pass {

struct Setting {
  const char* name;
  const char* field;
  std::variant<float relume_settings::*, std::int32_t relume_settings::*> member;
  relume_setting_type type;
  float lowest;
  float highest;
  const char* const* words;
  std::uint32_t flags;
  const char* summary;

  [[nodiscard]] float get(const relume_settings& settings) const;
  void set(relume_settings& settings, float value) const;  // fails if the value is out of range
};

std::span<const Setting> all_settings();
const Setting& setting_named(std::string_view name_or_field);

// With every switch 0 or 1. Fails with a message that names the field.
relume_settings checked(relume_settings settings);

bool change_resets_history(const relume_settings& before, const relume_settings& after);

void check_range(const char* name, double value, double low, double high);

}  // namespace relume::pass
