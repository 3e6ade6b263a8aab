find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tensorcheck ${sources})
set_source_files_properties(main.cpp PROPERTIES
                            COMPILE_DEFINITIONS TENSORCHECK_VERSION="${PROJECT_VERSION}")
# Only arguments are parsed here, and CLI11 is slow to optimize.
target_compile_options(tensorcheck PRIVATE -O0)
target_link_libraries(tensorcheck PRIVATE CLI11::CLI11 tensorcheck_reports)
target_link_libraries(tensorcheck PRIVATE tensorcheck_folding tensorcheck_reference)
target_link_libraries(tensorcheck PRIVATE tensorcheck_kernels)
add_dependencies(tensorcheck tensorcheck_worker_programs)
target_link_libraries(tensorcheck PRIVATE tensorcheck_verify)
target_link_libraries(tensorcheck PRIVATE tensorcheck_programs tensorcheck_rewrites)
