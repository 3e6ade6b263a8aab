# Drawing programs, passing them through an optimizer, and shrinking those that it breaks.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_programs STATIC ${sources})
# The time goes to parsing and to the interpreter.
target_compile_options(tensorcheck_programs PRIVATE -O1)
target_link_libraries(tensorcheck_programs PUBLIC tensorcheck_verify tensorcheck_workers)
