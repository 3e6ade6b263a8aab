file(GLOB rule_sources CONFIGURE_DEPENDS *.cpp rules/*.cpp tensorflow/*.cpp)
file(GLOB arithmetic_sources CONFIGURE_DEPENDS arithmetic/*.cpp)
add_library(tensorcheck_folding STATIC ${rule_sources} ${arithmetic_sources})
# Their time goes to MLIR's own code, and its headers are slow to optimize.
set_source_files_properties(${rule_sources} PROPERTIES COMPILE_OPTIONS -O1)
# Never the reference kernels: they judge the folder.
target_link_libraries(tensorcheck_folding PUBLIC tensorcheck_ir
                      PRIVATE tensorcheck_mlir Eigen3::Eigen)
