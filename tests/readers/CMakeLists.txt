set(sources readers.cpp)
set(libraries tensorcheck_kernels)
if(TENSORCHECK_MLIR)
  list(APPEND sources program_readers.cpp)
  list(APPEND libraries tensorcheck_verify)
endif()
add_library(tensorcheck_readers STATIC ${sources})
target_link_libraries(tensorcheck_readers PUBLIC ${libraries})
target_compile_definitions(tensorcheck_readers PRIVATE $<$<BOOL:${TENSORCHECK_MLIR}>:WITH_PROGRAMS>)

tensorcheck_test(readers_test SOURCES readers_test.cpp text_test.cpp
                 LIBRARIES tensorcheck_readers GTest::gmock)
target_compile_definitions(readers_test PRIVATE INPUTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

# Compiled in every build, so that it cannot rot; only ci/fuzz-readers has libFuzzer to link it with.
add_library(tensorcheck_fuzzer OBJECT fuzzer.cpp)
target_link_libraries(tensorcheck_fuzzer PUBLIC tensorcheck_readers)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz-reader)
  target_link_libraries(fuzz-reader PRIVATE tensorcheck_fuzzer)
  target_link_options(fuzz-reader PRIVATE -fsanitize=fuzzer)
endif()
