# Our interpreter against what LLVM compiles. benchmarks/ runs the same at length.
add_library(tensorcheck_runner_agreement STATIC agreement.cpp)
target_link_libraries(tensorcheck_runner_agreement PUBLIC tensorcheck_programs)
target_compile_options(tensorcheck_runner_agreement PRIVATE -O1)
tensorcheck_test(runner_test SOURCES runner_test.cpp
                 LIBRARIES tensorcheck_runner_agreement GTest::gmock)
