# The library for users' GoogleTest suites.
add_library(tensorcheck_library STATIC computation.cpp expected_result.cpp property.cpp)
target_link_libraries(tensorcheck_library PRIVATE tensorcheck_kernels tensorcheck_plugin_backend
                      tensorcheck_serve)

# Users get it as one archive, so that our own layers stay ours to change.
set(layers tensorcheck_library)
set(objects)
set(gathered)
while(NOT "${layers}" STREQUAL "")
  list(POP_FRONT layers layer)
  if(layer IN_LIST gathered OR NOT layer MATCHES "^tensorcheck_")
    continue()
  endif()
  list(APPEND gathered ${layer})
  get_target_property(type ${layer} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    # Those that it takes from object libraries do not count among its own.
    get_target_property(borrowed ${layer} SOURCES)
    list(FILTER borrowed INCLUDE REGEX "<TARGET_OBJECTS:")
    list(APPEND objects $<TARGET_OBJECTS:${layer}> ${borrowed})
    get_target_property(below ${layer} LINK_LIBRARIES)
    list(APPEND layers ${below})
  endif()
endwhile()

add_library(tensorcheck_gtest STATIC ${objects})
add_dependencies(tensorcheck_gtest tensorcheck_library)
add_library(tensorcheck::gtest ALIAS tensorcheck_gtest)
set_target_properties(tensorcheck_gtest PROPERTIES OUTPUT_NAME tensorcheck LINKER_LANGUAGE CXX)
target_compile_features(tensorcheck_gtest INTERFACE cxx_std_17)
target_link_libraries(tensorcheck_gtest PUBLIC tensorcheck_plugin
                      PRIVATE fmt::fmt rapidcheck ICU::uc CpuFeatures::cpu_features pugixml::pugixml
                              Threads::Threads ${CMAKE_DL_LIBS})
