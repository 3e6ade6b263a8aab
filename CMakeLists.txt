cmake_minimum_required(VERSION 3.25)
project(tensorcheck VERSION 0.1.0 LANGUAGES C CXX)

option(TENSORCHECK_WERROR "Treat compiler warnings as errors" OFF)

option(TENSORCHECK_MLIR "Build what works on programs; without it, only kernels are tested" ON)

include(cmake/Toolchain.cmake)
include(CTest)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

add_subdirectory(reference)
add_subdirectory(support)
add_subdirectory(reports)
add_subdirectory(optimized)
if(TENSORCHECK_MLIR)
  add_subdirectory(ir)
  add_subdirectory(folding)
endif()
add_subdirectory(properties)
add_subdirectory(cli)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
