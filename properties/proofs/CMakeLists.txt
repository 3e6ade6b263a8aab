# Proofs that one graph of integers refines another.
find_path(TENSORCHECK_Z3_INCLUDE_DIR z3.h PATH_SUFFIXES z3)
find_library(TENSORCHECK_Z3 z3)
if(NOT TENSORCHECK_Z3_INCLUDE_DIR OR NOT TENSORCHECK_Z3)
  message(FATAL_ERROR "Proofs of programs need Z3 (Debian: libz3-dev). To test kernels alone, "
                      "configure with -DTENSORCHECK_MLIR=OFF.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_proofs STATIC ${sources})
target_include_directories(tensorcheck_proofs SYSTEM PRIVATE ${TENSORCHECK_Z3_INCLUDE_DIR})
target_link_libraries(tensorcheck_proofs PUBLIC tensorcheck_reference PRIVATE ${TENSORCHECK_Z3})
