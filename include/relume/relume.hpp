// Ownership and exceptions for relume.h, which documents every call. Header only; C++17.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "relume.h"

namespace relume::api {

class Error : public std::runtime_error {
 public:
  explicit Error(relume_status status) : std::runtime_error(relume_last_message()), status_(status) {}
  [[nodiscard]] relume_status status() const { return status_; }

 private:
  relume_status status_;
};

// Throws errors, and hands the other statuses on.
inline relume_status check(relume_status status) {
  if (status < 0) throw Error(status);
  return status;
}

// Owns a C handle. It moves and does not copy.
template <class Object, void (*release)(Object*)>
class Handle {
 public:
  [[nodiscard]] Object* get() const { return object_.get(); }
  explicit operator bool() const { return object_ != nullptr; }
  // Releases the handle, and takes over another.
  void reset(Object* object = nullptr) { object_.reset(object); }

 protected:
  template <class Function, class... Arguments>
  void make(Function function, Arguments... arguments) {
    Object* object = nullptr;
    check(function(arguments..., &object));
    object_.reset(object);
  }

 private:
  struct Release {
    void operator()(Object* object) const { release(object); }
  };
  std::unique_ptr<Object, Release> object_;
};

inline std::vector<relume_backend_info> list_backends() {
  std::vector<relume_backend_info> backends(relume_backend_count(), relume_backend_info_init());
  for (uint32_t index = 0; index < backends.size(); ++index) {
    check(relume_backend_describe(index, &backends[index]));
  }
  return backends;
}

class Device : public Handle<relume_device, relume_device_release> {
 public:
  Device() = default;
  explicit Device(const std::string& id) { make(relume_device_open, id.c_str()); }
  explicit Device(const relume_device_identity& identity) { make(relume_device_open_matching, &identity); }

  // Of every back end, or of the one with that name.
  static std::vector<relume_device_info> list(const char* backend = nullptr) {
    std::vector<relume_device_info> devices;
    for (relume_device_info info = relume_device_info_init();; devices.push_back(info)) {
      const auto index = static_cast<uint32_t>(devices.size());
      const relume_status status = backend == nullptr ? relume_device_enumerate(index, &info)
                                                      : relume_backend_enumerate(backend, index, &info);
      if (status == RELUME_ERROR_NO_DEVICE) return devices;
      check(status);
    }
  }

  [[nodiscard]] relume_device_info info() const {
    relume_device_info info = relume_device_info_init();
    check(relume_device_describe(get(), &info));
    return info;
  }
};

class Model : public Handle<relume_model, relume_model_release> {
 public:
  // An empty `network` takes the file's main one.
  static Model load(const std::string& path, const std::string& network = {}) {
    return made(relume_model_load, path.c_str(), network.c_str());
  }
  static Model load_memory(const void* data, size_t bytes, const std::string& network = {}) {
    return made(relume_model_load_memory, data, bytes, network.c_str());
  }
  static Model load_built_in(const std::string& name) {
    return made(relume_model_load_built_in, name.c_str());
  }
  static Model chain(const std::vector<Model>& models) {
    std::vector<const relume_model*> handles;
    handles.reserve(models.size());
    for (const Model& model : models) handles.push_back(model.get());
    return made(relume_model_chain, handles.data(), static_cast<uint32_t>(handles.size()));
  }
  static Model load_default() { return made(relume_model_load_default); }
  static Model synthesize(const std::string& topology, uint32_t seed) {
    return made(relume_model_synthesize, topology.c_str(), seed);
  }

  [[nodiscard]] relume_model_info info() const {
    relume_model_info info = relume_model_info_init();
    check(relume_model_describe(get(), &info));
    return info;
  }
  [[nodiscard]] bool obeys(const relume_settings& settings, const char* name) const {
    int32_t answer = 0;
    check(relume_model_obeys(get(), &settings, name, &answer));
    return answer != 0;
  }

 private:
  template <class... Arguments>
  static Model made(Arguments... arguments) {
    Model model;
    model.make(arguments...);
    return model;
  }
};

class Buffer : public Handle<relume_buffer, relume_buffer_release> {
 public:
  Buffer() = default;
  Buffer(const Device& device, size_t bytes) { make(relume_buffer_create, device.get(), bytes); }
  Buffer(const Device& device, void* address, size_t bytes) {
    make(relume_buffer_wrap, device.get(), address, bytes);
  }
  Buffer(const Device& device, const relume_external_memory& memory) {
    make(relume_buffer_import, device.get(), &memory);
  }

  [[nodiscard]] void* address() const { return relume_buffer_address(get()); }
  void write(size_t offset, const void* data, size_t bytes) {
    check(relume_buffer_write(get(), offset, data, bytes));
  }
  void read(size_t offset, void* data, size_t bytes) const {
    check(relume_buffer_read(get(), offset, data, bytes));
  }
};

// Keeps shared buffers for reuse, because some drivers never free what they have imported. `Shared` holds
// your API's resource and the Buffer imported from it. One thread at a time may use a pool.
template <class Shared>
class BufferPool {
 public:
  // The smallest idle buffer of at least `bytes`; failing that, make(capacity), with a capacity that is a
  // power of two. It is idle again when the last copy of the pointer goes: keep one until both APIs are done
  // with it.
  template <class Make>
  std::shared_ptr<Shared> acquire(size_t bytes, Make make) {
    for (auto entry = entries_.lower_bound(bytes); entry != entries_.end(); ++entry) {
      if (entry->second.use_count() == 1) return entry->second;
    }
    size_t capacity = 65536;
    while (capacity < bytes && capacity <= SIZE_MAX / 2) capacity *= 2;
    if (capacity < bytes) capacity = bytes;
    return entries_.emplace(capacity, std::shared_ptr<Shared>(new Shared(make(capacity))))->second;
  }

 private:
  std::multimap<size_t, std::shared_ptr<Shared>> entries_;
};

class Semaphore : public Handle<relume_semaphore, relume_semaphore_release> {
 public:
  Semaphore() = default;
  Semaphore(const Device& device, relume_semaphore_type type, intptr_t handle) {
    make(relume_semaphore_import, device.get(), type, handle);
  }
};

// Every setting, in an order that suits a menu.
inline std::vector<relume_setting_info> list_settings() {
  std::vector<relume_setting_info> settings(relume_setting_count(), relume_setting_info_init());
  for (uint32_t index = 0; index < settings.size(); ++index) {
    check(relume_setting_describe(index, &settings[index]));
  }
  return settings;
}

inline float get_setting(const relume_settings& settings, const char* name) {
  float value = 0;
  check(relume_setting_get(&settings, name, &value));
  return value;
}

inline void set_setting(relume_settings& settings, const char* name, float value) {
  check(relume_setting_set(&settings, name, value));
}

// Takes a word of a choice or a switch, or "auto" where that is allowed. Throws std::invalid_argument for
// others.
inline void set_setting(relume_settings& settings, const relume_setting_info& setting,
                        const std::string& word) {
  const bool has_auto = (setting.flags & RELUME_SETTING_HAS_AUTO) != 0;
  if (has_auto && word == "auto") return set_setting(settings, setting.name, -1);
  std::string known = setting.words == nullptr ? "a number" : "";
  for (int index = 0; setting.words != nullptr && index <= static_cast<int>(setting.highest); ++index) {
    if (word == setting.words[index]) return set_setting(settings, setting.name, static_cast<float>(index));
    known.append(index > 0 ? ", " : "").append(setting.words[index]);
  }
  throw std::invalid_argument(std::string(setting.name) + " takes " + known + (has_auto ? " or auto" : "") +
                              ", not '" + word + "'");
}

// What became of a job: RELUME_OK, or a positive status.
struct Outcome {
  relume_status status = RELUME_OK;
  relume_report report = relume_report_init();
};

class Pass : public Handle<relume_pass, relume_pass_release> {
 public:
  Pass() = default;
  Pass(const Device& device, const Model& model,
       const relume_pass_options& options = relume_pass_options_init()) {
    make(relume_pass_create, device.get(), model.get(), &options);
  }

  void configure(const relume_settings& settings) { check(relume_pass_configure(get(), &settings)); }
  void prepare(const relume_frame& frame) { check(relume_pass_prepare(get(), &frame)); }
  void dump(const std::string& folder, uint32_t frames) {
    check(relume_pass_dump(get(), folder.c_str(), frames));
  }

  // The job's number, or 0 if the frame was skipped.
  uint64_t submit(const relume_frame& frame) {
    uint64_t job = 0;
    check(relume_pass_submit(get(), &frame, &job));
    return job;
  }
  // Whether the job's signal has been handed to the driver.
  bool flush(uint64_t job) { return check(relume_pass_flush(get(), job)) == RELUME_OK; }
  Outcome wait(uint64_t job = 0) { return outcome_of(relume_pass_wait, job); }
  Outcome poll(uint64_t job = 0) { return outcome_of(relume_pass_poll, job); }
  Outcome run(const relume_frame& frame) { return outcome_of(relume_pass_run, &frame); }

  [[nodiscard]] relume_statistics statistics() const {
    relume_statistics statistics = relume_statistics_init();
    check(relume_pass_statistics(get(), &statistics));
    return statistics;
  }

 private:
  template <class Function, class Argument>
  Outcome outcome_of(Function function, Argument argument) {
    Outcome outcome;
    outcome.status = check(function(get(), argument, &outcome.report));
    return outcome;
  }
};

class Recorder : public Handle<relume_recorder, relume_recorder_release> {
 public:
  Recorder() = default;
  Recorder(const Device& device, const Model& model, uint32_t frames_in_flight) {
    make(relume_recorder_create, device.get(), model.get(), frames_in_flight);
  }

  void configure(const relume_settings& settings) { check(relume_recorder_configure(get(), &settings)); }
  void prepare(const relume_frame& frame) { check(relume_recorder_prepare(get(), &frame)); }
  uint64_t record(const relume_frame& frame, void* commands) {
    uint64_t job = 0;
    check(relume_recorder_record(get(), &frame, commands, &job));
    return job;
  }
  [[nodiscard]] Outcome retire(uint64_t job) const {
    Outcome outcome;
    outcome.status = check(relume_recorder_retire(get(), job, &outcome.report));
    return outcome;
  }
};

class Dump : public Handle<relume_dump, relume_dump_release> {
 public:
  explicit Dump(const std::string& path) {
    make(relume_dump_load, path.c_str());
    check(relume_dump_describe(get(), &frame_, &settings_));
  }

  // Its pixels live as long as the dump.
  [[nodiscard]] const relume_frame& frame() const { return frame_; }
  [[nodiscard]] const relume_settings& settings() const { return settings_; }

 private:
  relume_frame frame_ = relume_frame_init();
  relume_settings settings_ = relume_settings_init();
};

}  // namespace relume::api
