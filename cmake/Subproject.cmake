# Stands in for Toolchain.cmake inside another project. All that it sets ends with our directory.

# The reference must be quick in a parent's debug build too.
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT CMAKE_BUILD_TYPE AND NOT multi_config)
  string(APPEND CMAKE_CXX_FLAGS " -O2 -DNDEBUG")
endif()
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} configuration)
  set(CMAKE_CXX_FLAGS_${configuration} "-O2 -DNDEBUG")
endforeach()

# Toolchain.cmake would otherwise write a build type into the parent's cache.
set(parent_build_type "${CMAKE_BUILD_TYPE}")
set(parent_exports_commands "${CMAKE_EXPORT_COMPILE_COMMANDS}")
set(CMAKE_BUILD_TYPE Release)
# The parent chooses the linker.
set(MOLD OFF)
get_directory_property(parent_options COMPILE_OPTIONS)
include(${CMAKE_CURRENT_LIST_DIR}/Toolchain.cmake)
set(CMAKE_BUILD_TYPE "${parent_build_type}")
set(CMAKE_EXPORT_COMPILE_COMMANDS "${parent_exports_commands}")

# Flags that suit the parent's kernels must not void the bounds, nor stop our build.
if("${CMAKE_CXX_FLAGS};${parent_options}" MATCHES "-Ofast|-f[a-z-]*-math")
  add_compile_options(-O2 -fno-fast-math -ffp-contract=off)
endif()
if("${CMAKE_CXX_FLAGS};${parent_options}" MATCHES "-Werror|-pedantic-errors")
  add_compile_options(-w)
endif()

# The program finds its workers and known faults by its own directory.
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} configuration)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${configuration} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()

# Only what the parent depends on is built.
if(NOT TENSORCHECK_INSTALL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
