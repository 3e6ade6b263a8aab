if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/plugin ${PROJECT_BINARY_DIR}/examples/plugin)
endif()
