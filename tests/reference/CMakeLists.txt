tensorcheck_test(reference_test SOURCES vocabulary_test.cpp bounds_test.cpp kernels_test.cpp verdict_test.cpp
                 small_types_test.cpp gradients_test.cpp LIBRARIES tensorcheck_reference tensorcheck_kernels)

find_library(MPFR_LIBRARY mpfr)
if(MPFR_LIBRARY)
  tensorcheck_test(mpfr_test SOURCES mpfr_test.cpp conversions_test.cpp
                   LIBRARIES tensorcheck_reference tensorcheck_engine ${MPFR_LIBRARY})
else()
  message(WARNING "MPFR (libmpfr-dev) was not found, so the reference is not tested against it.")
endif()
