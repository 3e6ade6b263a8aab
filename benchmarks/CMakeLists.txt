file(GLOB sources CONFIGURE_DEPENDS workloads/*.cpp)
add_executable(benchmark-workloads ${sources})
target_link_libraries(benchmark-workloads PRIVATE tensorcheck_kernels)
target_compile_options(benchmark-workloads PRIVATE -O0)
add_dependencies(benchmark-workloads tensorcheck)

add_executable(benchmark-mutants mutants.cpp allclose.cpp)
target_link_libraries(benchmark-mutants PRIVATE tensorcheck_mutants)
target_compile_options(benchmark-mutants PRIVATE -O1)
target_compile_definitions(benchmark-mutants PRIVATE
  TYPICAL_PROBLEMS="${CMAKE_CURRENT_SOURCE_DIR}/typical-problems.txt")
add_dependencies(benchmark-mutants tensorcheck_worker_programs)

if(TENSORCHECK_MLIR)
  add_executable(benchmark-runner-agreement runner_agreement.cpp)
  target_link_libraries(benchmark-runner-agreement PRIVATE tensorcheck_runner_agreement)
  target_compile_options(benchmark-runner-agreement PRIVATE -O0)
endif()
