find_package(nlohmann_json REQUIRED)

add_library(relume_jobs STATIC
  context.cpp dump.cpp job.cpp job_queue.cpp latest_residual.cpp outcomes.cpp recorder.cpp status.cpp
  transfers.cpp)
target_link_libraries(relume_jobs PUBLIC relume_pass PRIVATE relume_formats nlohmann_json::nlohmann_json)
