tensorcheck_test(reports_test
  SOURCES formats_test.cpp merge_test.cpp page_test.cpp
  LIBRARIES tensorcheck_reports GTest::gmock)
target_compile_definitions(reports_test PRIVATE TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(reports_test tensorcheck)
