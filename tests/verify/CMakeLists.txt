tensorcheck_test(verify_test
                 SOURCES deep_graph_test.cpp executors_test.cpp faults_test.cpp npy_test.cpp shell_test.cpp
                 LIBRARIES tensorcheck_verify)
target_compile_definitions(verify_test PRIVATE TENSORCHECK_SHARED_DIR="${TENSORCHECK_SHARED_DIR}")

# The one run of a real model: about 8 s. docs/verify.md has the longer ones.
set(model ${TENSORCHECK_SHARED_DIR}/conformance/models/mobilenet-v2-tosa.mlir)
add_test(NAME conformance/models/mobilenet-v2-tosa/onednn
         COMMAND sh -c "test -e \"$1\" || exit 77; \"$0\" run \"$1\" --draw-weights --backend onednn --check --print-limit 4"
                 $<TARGET_FILE:tensorcheck> ${model})
set_tests_properties(conformance/models/mobilenet-v2-tosa/onednn PROPERTIES
                     LABELS conformance SKIP_RETURN_CODE 77)
