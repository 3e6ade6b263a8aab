# The reference at full size: in parts, by inner bounds, matrix products and random projection.
file(GLOB sources CONFIGURE_DEPENDS *.cpp inner/*.cpp programs/*.cpp)
add_library(tensorcheck_fast STATIC ${sources})
target_link_libraries(tensorcheck_fast PUBLIC tensorcheck_reference tensorcheck_support)
target_compile_options(tensorcheck_fast PRIVATE ${TENSORCHECK_VECTOR_OPTIONS} -fopenmp-simd
                       $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
# Highway includes them again for each target, which it does for one source at a time.
set_source_files_properties(byte_gemm.cpp gemm.cpp vector_math.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC would copy a vector of bounds through memory in pieces, which takes longer than computing it.
file(GLOB lanewise CONFIGURE_DEPENDS programs/*_lanes.cpp programs/ordered_sums.cpp)
set_source_files_properties(
  ${lanewise} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024>)
