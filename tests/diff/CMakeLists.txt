add_executable(version-worker version_worker.cpp)
target_link_libraries(version-worker PRIVATE tensorcheck_serve tensorcheck_reference_backend tensorcheck_engine)

set(sources statistics_test.cpp kernels_test.cpp)
if(TENSORCHECK_MLIR)
  list(APPEND sources optimizers_test.cpp)
endif()
tensorcheck_test(diff_test SOURCES ${sources} LIBRARIES tensorcheck_diff GTest::gmock)
add_dependencies(diff_test version-worker tensorcheck)
