add_executable(planted-worker planted_worker.cpp)
target_link_libraries(planted-worker PRIVATE tensorcheck_serve tensorcheck_eigen)

tensorcheck_test(kernels_test
  SOURCES planted_test.cpp generator_test.cpp formats_test.cpp benchdnn_test.cpp onednn_test.cpp commands_test.cpp
          verbose_log_test.cpp near_test.cpp graph_test.cpp evidence_test.cpp compression_test.cpp
          attention_test.cpp
  LIBRARIES tensorcheck_kernels tensorcheck_plugin_backend GTest::gmock)
list(JOIN TENSORCHECK_ONEDNN_INSTALLS ":" installs)
target_compile_definitions(kernels_test PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" SHARED_DIR="${TENSORCHECK_SHARED_DIR}"
  ONEDNN_INSTALLS="${installs}" COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(kernels_test planted-worker tensorcheck)

add_library(coinciding_plugin MODULE coinciding_plugin.cpp)
target_link_libraries(coinciding_plugin PRIVATE tensorcheck::plugin)
target_compile_definitions(kernels_test PRIVATE COINCIDING_PLUGIN="$<TARGET_FILE:coinciding_plugin>")
add_dependencies(kernels_test coinciding_plugin)
