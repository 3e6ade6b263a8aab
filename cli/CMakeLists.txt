find_package(CLI11 REQUIRED)

# CLI11 is slow to optimize. At -O0, though, the linker would take these files' copies of each
# template, std::string's among them, for the whole program.
add_compile_options(-O1)

# Built either way, so that it cannot rot.
add_library(tensorcheck_without_mlir OBJECT without_mlir.cpp)
target_link_libraries(tensorcheck_without_mlir PRIVATE CLI11::CLI11 tensorcheck_reports)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/without_mlir.cpp$")
add_executable(tensorcheck ${sources})
target_compile_definitions(tensorcheck PRIVATE TENSORCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(tensorcheck PRIVATE CLI11::CLI11 tensorcheck_diff tensorcheck_kernels)
add_dependencies(tensorcheck tensorcheck_worker_programs)

if(TENSORCHECK_MLIR)
  file(GLOB program_sources CONFIGURE_DEPENDS programs/*.cpp)
  target_sources(tensorcheck PRIVATE ${program_sources})
  target_link_libraries(tensorcheck PRIVATE tensorcheck_folding tensorcheck_verify
                                            tensorcheck_programs
                                            tensorcheck_diff_programs)
else()
  target_link_libraries(tensorcheck PRIVATE tensorcheck_without_mlir)
endif()
