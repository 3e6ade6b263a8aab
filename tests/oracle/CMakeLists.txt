tensorcheck_test(oracle_test SOURCES expectation_test.cpp fill_test.cpp full_size_test.cpp inner_test.cpp
                 long_sums_test.cpp narrow_products_test.cpp tied_cells_test.cpp
                 tiles_test.cpp sharing_test.cpp sieve_test.cpp transfer_test.cpp vector_code_test.cpp vector_math_test.cpp
                 LIBRARIES tensorcheck_kernels tensorcheck_serve)
add_dependencies(oracle_test planted-worker tensorcheck_worker_programs)
tensorcheck_test(program_kernels_test SOURCES program_kernels_test.cpp
                 LIBRARIES tensorcheck_fast tensorcheck_values)
