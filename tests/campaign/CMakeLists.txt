tensorcheck_test(campaign_test SOURCES commands_test.cpp resume_test.cpp shards_test.cpp processes_test.cpp
                 large_modules_test.cpp
                 LIBRARIES tensorcheck_engine GTest::gmock)
target_compile_definitions(campaign_test PRIVATE TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                           DISRUPTING_PLUGIN="$<TARGET_FILE:disrupting_plugin>"
                           HAS_MLIR=$<BOOL:${TENSORCHECK_MLIR}>)
add_library(disrupting_plugin MODULE disrupting_plugin.cpp)
target_link_libraries(disrupting_plugin PRIVATE tensorcheck::plugin)
add_dependencies(campaign_test tensorcheck disrupting_plugin unruly_plugin)

add_test(NAME slurm-refusal
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/slurm_refusal.sh ${PROJECT_SOURCE_DIR}/ci/slurm)
add_test(NAME slurm COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/slurm.sh)
set_tests_properties(slurm PROPERTIES LABELS slurm SKIP_RETURN_CODE 77 TIMEOUT 900
  ENVIRONMENT "SOURCE=${PROJECT_SOURCE_DIR};TENSORCHECK=$<TARGET_FILE:tensorcheck>;UNRULY_PLUGIN=$<TARGET_FILE:unruly_plugin>")
