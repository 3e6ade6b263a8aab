set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)

foreach(plugin IN ITEMS sized_plugin packing_plugin)
  add_library(${plugin} MODULE ${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE tensorcheck::plugin)
endforeach()

tensorcheck_test(findings_test
                 SOURCES prepare_test.cpp provenance_test.cpp size_search_test.cpp wording_test.cpp
                 LIBRARIES tensorcheck_kernels GTest::gmock)
target_compile_definitions(findings_test PRIVATE PLUGIN_DIRECTORY="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_dependencies(findings_test tensorcheck sized_plugin packing_plugin)
