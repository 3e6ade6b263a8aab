set(files ${PROJECT_SOURCE_DIR}/optimized/onednn)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ${files}/benchdnn/*.cpp ${files}/log/*.cpp
     ${files}/standalone/*.cpp)
add_library(tensorcheck_kernels STATIC ${sources})
target_link_libraries(tensorcheck_kernels PUBLIC tensorcheck_engine tensorcheck_workers
                      tensorcheck_fast tensorcheck_onednn_terms tensorcheck_scope)

# The start of every standalone program, as a string.
set(prelude ${files}/standalone/prelude.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prelude})
file(READ ${prelude} text)
file(CONFIGURE OUTPUT generated/standalone_prelude.h @ONLY
     CONTENT "inline constexpr const char* standalone_prelude = R\"prelude(@text@)prelude\";\n")
target_include_directories(tensorcheck_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
