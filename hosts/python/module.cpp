// relume._native: the C API's handles. relume/_native.pyi has the same names with their types.
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "base/error.hpp"
#include "python/frame.hpp"

namespace relume::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

void set_error(PyObject* type, const char* message) {
  // A path in it need not be UTF-8.
  if (const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(message)))
    PyErr_SetObject(type, text.ptr());
}

void translate(const std::exception_ptr& thrown, void* own_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {  // only arrays and words are checked on this side of the C API
    set_error(PyExc_ValueError, failure.what());
  } catch (const api::Error& error) {
    switch (error.status()) {
      case RELUME_ERROR_ARGUMENT:
      case RELUME_ERROR_FORMAT: return set_error(PyExc_ValueError, error.what());
      case RELUME_ERROR_FILE: return set_error(PyExc_OSError, error.what());
      case RELUME_ERROR_MEMORY: return set_error(PyExc_MemoryError, error.what());
      default: return set_error(static_cast<PyObject*>(own_type), error.what());
    }
  }
}

api::Model load_model(nb::handle path, const std::string& network) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&encoded)) == 0) throw nb::python_error();
  const auto name = nb::steal<nb::bytes>(encoded);
  const char* const text = name.c_str();
  const nb::gil_scoped_release unlocked;
  return api::Model::load(text, network);
}

api::Model chain_models(const std::vector<const api::Model*>& models) {
  std::vector<const relume_model*> handles(models.size());
  std::ranges::transform(models, handles.begin(), &api::Model::get);
  relume_model* handle = nullptr;
  api::check(relume_model_chain(handles.data(), handles.size(), &handle));
  api::Model chain;
  chain.reset(handle);
  return chain;
}

void bind_settings(nb::module_& module) {
  using Setting = relume_setting_info;
  nb::class_<Setting>(module, "Setting")
      .def_ro("name", &Setting::name)
      .def_ro("summary", &Setting::summary)
      .def_ro("lowest", &Setting::lowest)
      .def_ro("highest", &Setting::highest)
      .def_ro("default", &Setting::default_value)
      .def_prop_ro("words", [](const Setting& setting) {
        const int count = setting.words == nullptr ? 0 : static_cast<int>(setting.highest) + 1;
        return std::vector<std::string>(setting.words, setting.words + count);
      });
  module.def("list_settings", api::list_settings);

  nb::class_<relume_settings>(module, "Settings")
      .def("__init__", [](relume_settings* self) { *self = relume_settings_init(); })
      .def(nb::init<const relume_settings&>())
      .def("get", api::get_setting)
      .def("set_number", [](relume_settings& self, const Setting& setting,
                            float value) { api::set_setting(self, setting.name, value); })
      .def("set_word",
           nb::overload_cast<relume_settings&, const Setting&, const std::string&>(api::set_setting));
}

void bind_devices_and_models(nb::module_& module) {
  using Info = relume_device_info;
  nb::class_<Info>(module, "DeviceInfo")
      .def_prop_ro("id", [](const Info& info) -> const char* { return info.id; })
      .def_prop_ro("name", [](const Info& info) -> const char* { return info.name; })
      .def_prop_ro("unusable", [](const Info& info) -> const char* { return info.unusable; })
      .def_prop_ro("is_gpu", [](const Info& info) { return info.is_gpu != 0; });
  module.def("list_devices", [] { return api::Device::list(); }, Unlocked());

  nb::class_<api::Device>(module, "Device")
      .def(nb::init<const std::string&>(), Unlocked())
      .def_prop_ro("id", [](const api::Device& device) { return std::string(device.info().id); });

  nb::class_<api::Model>(module, "Model")
      .def_static("load", load_model)
      .def_static("load_default", api::Model::load_default, Unlocked())
      .def_static("chain", chain_models)
      .def_prop_ro("needs_depth", [](const api::Model& model) { return model.info().needs_depth != 0; })
      .def("obeys", &api::Model::obeys);
}

void bind_frames(nb::module_& module) {
  module.def("check_size",
             [](std::int64_t width, std::int64_t height) { files::checked_size(width, height); });
  module.def("is_packed", is_packed);

  nb::class_<api::Pass>(module, "Pass")
      .def(nb::init<const api::Device&, const api::Model&>(), Unlocked())
      .def("configure", &api::Pass::configure);
  nb::class_<api::Recorder>(module, "Recorder")
      .def(nb::init<const api::Device&, const api::Model&, std::uint32_t>(), Unlocked())
      .def("configure", &api::Recorder::configure);

  nb::class_<Frame>(module, "Frame")
      .def(nb::init<Array, std::map<std::string, Array>, std::string, std::string, float, float,
                    std::array<float, 2>, bool, bool, bool>(),
           "colour"_a, "guides"_a, "encoding"_a, "depth_kind"_a, "exposure"_a, "field_of_view"_a,
           "motion_scale"_a, "history"_a, "reset"_a, "still"_a)
      .def("run", &Frame::run, Unlocked())
      .def("record", &Frame::record, Unlocked());
}

}  // namespace
}  // namespace relume::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's own signature
  using namespace relume::python;
  nb::set_leak_warnings(false);  // open devices are kept to the end
  module.attr("version") = relume_version();
  PyObject* const error = PyErr_NewExceptionWithDoc(
      "relume.Error", "A device is missing, has failed, or cannot do this.", PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(translate, error);
  bind_settings(module);
  bind_devices_and_models(module);
  bind_frames(module);
}
