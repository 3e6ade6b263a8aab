set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)

add_library(naive_plugin MODULE naive_plugin.cpp)
add_library(unruly_plugin MODULE unruly_plugin.cpp)
add_library(careless_plugin MODULE careless_plugin.cpp)
add_library(no_plugin MODULE no_plugin.c)
add_library(unresolved MODULE no_plugin.c)
target_link_libraries(naive_plugin PRIVATE tensorcheck::plugin)
target_link_libraries(unruly_plugin PRIVATE tensorcheck::plugin)
target_link_libraries(careless_plugin PRIVATE tensorcheck::plugin ${CMAKE_DL_LIBS})
target_compile_definitions(unresolved PRIVATE UNRESOLVED)

tensorcheck_test(plugin_test SOURCES plugin_test.cpp calls_test.cpp scope_test.cpp where_test.cpp
                 LIBRARIES tensorcheck_kernels tensorcheck_plugin_backend GTest::gmock)
target_compile_definitions(plugin_test PRIVATE PLUGIN_DIRECTORY="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
                           $<$<BOOL:${TENSORCHECK_MLIR}>:TENSORCHECK_HAS_MLIR>)
add_dependencies(plugin_test tensorcheck naive_plugin unruly_plugin careless_plugin no_plugin unresolved)

tensorcheck_test(library_test SOURCES library_test.cpp transformer_test.cpp LIBRARIES tensorcheck::gtest GTest::gmock)

# The examples are built here too, with our warnings, and so that the linter has their commands.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/gtest ${PROJECT_BINARY_DIR}/examples/gtest)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/formulas ${PROJECT_BINARY_DIR}/examples/formulas)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/plugin ${PROJECT_BINARY_DIR}/examples/plugin)
  target_compile_options(tiled_matmul PRIVATE -pedantic)
  add_dependencies(plugin_test tiled_matmul tiled_matmul_tail_fault tiled_matmul_low_precision)
endif()
