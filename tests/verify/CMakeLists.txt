tensorcheck_test(verify_test
                 SOURCES deep_graph_test.cpp executors_test.cpp faults_test.cpp npy_test.cpp shell_test.cpp
                         agreement_test.cpp inputs_test.cpp long_chain_test.cpp altered_constants_test.cpp
                 LIBRARIES tensorcheck_verify)
target_compile_definitions(verify_test PRIVATE TENSORCHECK_SHARED_DIR="${TENSORCHECK_SHARED_DIR}")

# The runs of a real model: about 8 s each. docs/verify.md has the longer ones.
foreach(model IN ITEMS mobilenet-v2-tosa mobilenet-v2-stablehlo)
  add_test(NAME conformance/models/${model}/onednn
           COMMAND sh -c "test -e \"$1\" || exit 77; \"$0\" run \"$1\" --draw-weights --backend onednn --check --print-limit 4"
                   $<TARGET_FILE:tensorcheck> ${TENSORCHECK_SHARED_DIR}/conformance/models/${model}.mlir)
  set_tests_properties(conformance/models/${model}/onednn PROPERTIES
                       LABELS conformance SKIP_RETURN_CODE 77)
endforeach()

tensorcheck_test(operator_table_test SOURCES operator_table_test.cpp
                 LIBRARIES tensorcheck_verify tensorcheck_workers)
target_compile_definitions(operator_table_test PRIVATE TENSORCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           TENSORCHECK_FRESH_PAGE="${CMAKE_CURRENT_BINARY_DIR}/operators.md")
add_dependencies(operator_table_test tensorcheck_worker_programs)
