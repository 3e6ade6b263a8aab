add_library(released_plugin MODULE plugin.c)
target_link_libraries(released_plugin PRIVATE tensorcheck::plugin)

tensorcheck_test(released_test SOURCES released_test.cpp LIBRARIES tensorcheck_kernels GTest::gmock)
target_compile_definitions(released_test PRIVATE RELEASED_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                           RELEASED_PLUGIN="$<TARGET_FILE:released_plugin>"
                           HAS_MLIR=$<BOOL:${TENSORCHECK_MLIR}>)
add_dependencies(released_test tensorcheck released_plugin)
