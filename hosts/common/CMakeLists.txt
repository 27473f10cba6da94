# What the game hosts share: the session, with its settings, its log and its passes.
add_library(relume_hosts_common STATIC
  depth_choice.cpp dlssnr_on_amd_settings.cpp game_device.cpp game_session.cpp ini.cpp keys.cpp log.cpp
  pass_device.cpp proxy_kind.cpp settings.cpp settings_store.cpp text.cpp time_budget.cpp view.cpp
  $<IF:$<PLATFORM_ID:Windows>,append_windows.cpp,append_posix.cpp>)
target_compile_options(relume_hosts_common PRIVATE -O1)
target_include_directories(relume_hosts_common PUBLIC ${PROJECT_SOURCE_DIR}/hosts)
target_link_libraries(relume_hosts_common PUBLIC relume_base relume::static)
