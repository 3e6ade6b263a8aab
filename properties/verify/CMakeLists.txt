# Comparing two programs, and running one.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_verify STATIC ${sources})
target_link_libraries(tensorcheck_verify PUBLIC tensorcheck_engine tensorcheck_fast
                      tensorcheck_folding PRIVATE tensorcheck_proofs)
