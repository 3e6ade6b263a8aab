tensorcheck_test(ir_test SOURCES module_test.cpp rules_test.cpp LIBRARIES tensorcheck_folding)
target_compile_definitions(ir_test PRIVATE TENSORCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
