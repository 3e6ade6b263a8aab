cmake_minimum_required(VERSION 3.25)
project(tiled_matmul LANGUAGES C)

set(TENSORCHECK_GIT_URL "" CACHE STRING "Build tensorcheck from here, instead of finding it installed")
set(TENSORCHECK_GIT_TAG main CACHE STRING "Its branch, tag or commit")
if(TENSORCHECK_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tensorcheck GIT_REPOSITORY ${TENSORCHECK_GIT_URL} GIT_TAG ${TENSORCHECK_GIT_TAG})
  FetchContent_MakeAvailable(tensorcheck)
elseif(NOT TARGET tensorcheck::plugin)
  find_package(tensorcheck 0.1 REQUIRED COMPONENTS plugin)
endif()

# One source gives the sound kernel and its two faulty variants.
foreach(name IN ITEMS tiled_matmul tiled_matmul_tail_fault tiled_matmul_low_precision)
  add_library(${name} MODULE tiled_matmul.c)
  target_link_libraries(${name} PRIVATE tensorcheck::plugin)
  target_compile_options(${name} PRIVATE -O2)
  set_target_properties(${name} PROPERTIES C_STANDARD 99)
endforeach()
target_compile_definitions(tiled_matmul_tail_fault PRIVATE TAIL_FAULT=1)
target_compile_definitions(tiled_matmul_low_precision PRIVATE LOW_PRECISION=1)

if(PROJECT_IS_TOP_LEVEL)
  # A fetched tensorcheck builds only what is asked for.
  add_dependencies(tiled_matmul tensorcheck::program)
  enable_testing()
  add_test(NAME fuzz COMMAND tensorcheck::program fuzz --backend $<TARGET_FILE:tiled_matmul> --cases 300)
endif()
