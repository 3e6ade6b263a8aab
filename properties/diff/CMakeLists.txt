# The same cases on two subjects: what has changed?
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_diff STATIC ${sources})
target_link_libraries(tensorcheck_diff PUBLIC tensorcheck_kernels)

if(TENSORCHECK_MLIR)
  file(GLOB program_sources CONFIGURE_DEPENDS programs/*.cpp)
  add_library(tensorcheck_diff_programs STATIC ${program_sources})
  target_compile_options(tensorcheck_diff_programs PRIVATE -O1)
  target_link_libraries(tensorcheck_diff_programs PUBLIC tensorcheck_diff tensorcheck_programs)
endif()
