# The reference at full size: in parts, through matrix products, and by random projection.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/gemm_variant.cpp$")
add_library(tensorcheck_fast STATIC ${sources})
target_link_libraries(tensorcheck_fast PUBLIC tensorcheck_reference tensorcheck_reports tensorcheck_values)
set_source_files_properties(tile.cpp float_view.cpp product.cpp projection.cpp block_product.cpp
                            tile_sums.cpp screen.cpp steps.cpp survey.cpp im2col.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-fno-math-errno")

# Eigen picks its vector code when it is compiled, so it is compiled once for each instruction set.
# Each copy gets a namespace of its own, lest the linker take a function of one for another's.
function(gemm_variant variant)
  set(target tensorcheck_gemm_${variant})
  add_library(${target} OBJECT gemm_variant.cpp)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE TENSORCHECK_GEMM=${variant} Eigen=eigen_${variant}
                                               EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG)
  # g++ 12 warns of the deliberately undefined vectors in its own AVX-512 header.
  target_compile_options(${target} PRIVATE -O3 -ffp-contract=fast -fno-trapping-math ${ARGN}
                          $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_sources(tensorcheck_fast PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

gemm_variant(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gemm_variant(avx2 -mavx2 -mfma)
  gemm_variant(avx512 -mavx512f -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
endif()
