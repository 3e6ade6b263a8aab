# Each pass of a dialect as a property: programs that it matches, and programs that just miss.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_rewrites STATIC ${sources})
# The time goes to parsing and to the interpreter.
target_compile_options(tensorcheck_rewrites PRIVATE -O1)
target_link_libraries(tensorcheck_rewrites PUBLIC tensorcheck_verify tensorcheck_workers)
