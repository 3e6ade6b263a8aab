tensorcheck_test(proofs_test
                 SOURCES encoding_test.cpp folder_rules_test.cpp terms_test.cpp verdicts_test.cpp
                 LIBRARIES tensorcheck_verify tensorcheck_proofs)
