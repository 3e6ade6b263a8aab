find_package(GTest REQUIRED)
include(GoogleTest)

# tensorcheck_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program, each test a ctest test.
function(tensorcheck_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  # Tests spend their time in the libraries; optimizing them only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  # With the cap, oneDNN picks the same kernels on every x86 machine from AVX2 on.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)
endfunction()

set(TENSORCHECK_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Outside conformance files; their tests are skipped when the directory is absent")

# Each directory that has a CMakeLists.txt tests one part of the product.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
if(NOT TENSORCHECK_MLIR)
  list(FILTER parts EXCLUDE REGEX "/(corpus|ir|programs|proofs|runner|verify)/CMakeLists.txt$")
endif()
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()

add_subdirectory(${PROJECT_SOURCE_DIR}/properties/api/suites suites)
