# Kernels and folds with faults in them, and without. Nothing here is installed.
file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
add_executable(mutant-worker ${sources})
target_link_libraries(mutant-worker PRIVATE tensorcheck_serve)

file(GLOB sources CONFIGURE_DEPENDS formulas/*.cpp)
add_library(formula-mutants MODULE ${sources} ${PROJECT_SOURCE_DIR}/reference/tensor/dtype.cpp)
target_link_libraries(formula-mutants PRIVATE tensorcheck::plugin)

add_library(tensorcheck_mutants STATIC hunt_kernels.cpp hunt_formulas.cpp)
target_compile_definitions(tensorcheck_mutants PRIVATE FORMULA_MUTANTS="$<TARGET_FILE:formula-mutants>")
target_link_libraries(tensorcheck_mutants PUBLIC tensorcheck_kernels)
add_dependencies(tensorcheck_mutants mutant-worker formula-mutants tensorcheck-worker-plugin)
tensorcheck_test(mutants_test SOURCES kernels_test.cpp formulas_test.cpp
                 LIBRARIES tensorcheck_mutants GTest::gmock)

if(TENSORCHECK_MLIR)
  add_library(tensorcheck_folds STATIC folds/algebra.cpp folds/constants.cpp folds/layout.cpp
              folds/preconditions.cpp folds/refinement.cpp)
  target_link_libraries(tensorcheck_folds PUBLIC tensorcheck_folding PRIVATE tensorcheck_mlir)
  add_executable(mutant-folder folds/folder.cpp)
  target_link_libraries(mutant-folder PRIVATE tensorcheck_folds tensorcheck_mlir)
  # MLIR's headers are slow to optimize.
  target_compile_options(tensorcheck_folds PRIVATE -O0)
  target_compile_options(mutant-folder PRIVATE -O0)

  target_sources(tensorcheck_mutants PRIVATE hunt_folds.cpp)
  target_link_libraries(tensorcheck_mutants PUBLIC tensorcheck_programs tensorcheck_folds)
  target_compile_definitions(tensorcheck_mutants INTERFACE TENSORCHECK_MUTANT_FOLDS)
  add_dependencies(tensorcheck_mutants mutant-folder)
  target_sources(mutants_test PRIVATE folds_test.cpp)
endif()
