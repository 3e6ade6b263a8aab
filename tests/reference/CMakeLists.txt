tensorcheck_test(reference_test SOURCES vocabulary_test.cpp bounds_test.cpp kernels_test.cpp
                 LIBRARIES tensorcheck_reference tensorcheck_campaign)
