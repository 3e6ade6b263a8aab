tensorcheck_test(programs_test SOURCES campaign_test.cpp core_dialects_test.cpp generator_test.cpp evidence_test.cpp
                 LIBRARIES tensorcheck_programs GTest::gmock)
target_compile_definitions(programs_test PRIVATE TENSORCHECK_PROGRAM="$<TARGET_FILE:tensorcheck>")
add_dependencies(programs_test tensorcheck)
