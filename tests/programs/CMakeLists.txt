tensorcheck_test(programs_test SOURCES campaign_test.cpp core_dialects_test.cpp generator_test.cpp
                 evidence_test.cpp patterns_test.cpp
                 LIBRARIES tensorcheck_programs tensorcheck_folds GTest::gmock)
target_compile_definitions(programs_test PRIVATE TENSORCHECK_PROGRAM="$<TARGET_FILE:tensorcheck>"
                                                 TENSORCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(programs_test tensorcheck tensorcheck_worker_programs mutant-folder)
