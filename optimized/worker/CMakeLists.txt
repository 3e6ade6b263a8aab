add_library(tensorcheck_protocol STATIC channel.cpp problem_json.cpp request.cpp result_file.cpp)
target_link_libraries(tensorcheck_protocol PUBLIC tensorcheck_backend tensorcheck_values)

# The worker's side. It loads neither MLIR nor RapidCheck.
add_library(tensorcheck_serve STATIC serve.cpp guarded_call.cpp guarded_memory.cpp input_watch.cpp
            float_modes.cpp starvation.cpp)
target_link_libraries(tensorcheck_serve PUBLIC tensorcheck_protocol ${CMAKE_DL_LIBS})

add_executable(tensorcheck-worker builtin_main.cpp reference_backend.cpp)
target_link_libraries(tensorcheck-worker PRIVATE tensorcheck_serve tensorcheck_eigen tensorcheck_reference)

add_executable(tensorcheck-worker-plugin plugin_main.cpp)
target_link_libraries(tensorcheck-worker-plugin PRIVATE tensorcheck_serve tensorcheck_plugin_backend)
set(workers tensorcheck-worker tensorcheck-worker-plugin)

foreach(major IN LISTS TENSORCHECK_ONEDNN_MAJORS)
  set(worker tensorcheck-worker-onednn${major})
  add_executable(${worker} onednn_main.cpp)
  target_link_libraries(${worker} PRIVATE tensorcheck_serve tensorcheck_onednn${major})
  # Its parent names the library. A path built in could silently stand in for that one.
  set_target_properties(${worker} PROPERTIES SKIP_BUILD_RPATH ON)
  list(APPEND workers ${worker})
endforeach()

# The parent's side.
add_library(tensorcheck_workers STATIC launch.cpp output.cpp worker.cpp executor.cpp)
target_link_libraries(tensorcheck_workers PUBLIC tensorcheck_protocol tensorcheck_reports)
set_source_files_properties(launch.cpp PROPERTIES COMPILE_DEFINITIONS
  "TENSORCHECK_LIBRARY_ARCHITECTURE=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
add_custom_target(tensorcheck_worker_programs DEPENDS ${workers})
set(TENSORCHECK_WORKERS "${workers}" CACHE INTERNAL "")

# The program looks for oneDNN where the build found it, among other places.
list(JOIN TENSORCHECK_ONEDNN_INSTALLS "\n" installs)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/share/tensorcheck/onednn-prefixes CONTENT "${installs}\n")
