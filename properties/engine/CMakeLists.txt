# The loop of all campaigns, with their checkpoints, findings and known faults.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_engine STATIC ${sources})
target_link_libraries(tensorcheck_engine PUBLIC tensorcheck_reports tensorcheck_values rapidcheck)
target_compile_definitions(tensorcheck_engine PRIVATE TENSORCHECK_VERSION="${PROJECT_VERSION}")

# The program finds its known faults beside its own directory.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tensorcheck)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus/known-faults
     ${PROJECT_BINARY_DIR}/share/tensorcheck/known-faults SYMBOLIC)
