#pragma once

#include <relume/relume.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <string>

#include "base/size.hpp"

// A command does its work in its callback. An exception ends the program with one line on stderr and status 1
// (2 for Fault::invalid_argument); a command that has reported its own failure throws CLI::RuntimeError.
namespace relume::cli {

void add_file_commands(CLI::App& app);     // enhance, compare
void add_inspect_commands(CLI::App& app);  // devices, selftest, model, network
void add_bench_command(CLI::App& app);
void add_setup_commands(CLI::App& app);  // install, uninstall
void add_doctor_command(CLI::App& app);
void add_run_command(CLI::App& app);  // Linux only

// Options that several commands share. A variable's value at the time of the call is the default.
CLI::Option* add_size_option(CLI::App& command, Size& size);
CLI::Option* add_device_option(CLI::App& command, std::string& device);
CLI::Option* add_model_option(CLI::App& command, std::string& path);
CLI::Option* add_models_option(CLI::App& command, std::vector<std::string>& paths);
CLI::Option* add_network_option(CLI::App& command, std::string& network);
CLI::Option* add_json_flag(CLI::App& command, bool& json);
void add_look_options(CLI::App& command, relume_settings& settings, float& exposure);

}  // namespace relume::cli
