file(GLOB arithmetic_sources CONFIGURE_DEPENDS arithmetic/*.cpp)
add_library(tensorcheck_folding_arithmetic OBJECT ${arithmetic_sources})
target_link_libraries(tensorcheck_folding_arithmetic PRIVATE tensorcheck_ir tensorcheck_mlir Eigen3::Eigen)

file(GLOB rule_sources CONFIGURE_DEPENDS *.cpp rules/*.cpp tensorflow/*.cpp)
add_library(tensorcheck_folding STATIC ${rule_sources} $<TARGET_OBJECTS:tensorcheck_folding_arithmetic>)
# Their time goes to MLIR's own code, and its headers are slow to optimize.
target_compile_options(tensorcheck_folding PRIVATE -O1)
# Never the reference kernels: they judge the folder.
target_link_libraries(tensorcheck_folding PUBLIC tensorcheck_ir
                      PRIVATE tensorcheck_mlir Eigen3::Eigen)
