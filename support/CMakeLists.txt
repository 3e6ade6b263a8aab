find_path(TENSORCHECK_HIGHWAY_INCLUDE_DIR hwy/highway.h DOC "Highway's headers (libhwy-dev)" REQUIRED)
find_path(TENSORCHECK_XXHASH_INCLUDE_DIR xxhash.h DOC "xxHash's header (libxxhash-dev)" REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_support STATIC ${sources})
target_include_directories(tensorcheck_support SYSTEM PUBLIC ${TENSORCHECK_HIGHWAY_INCLUDE_DIR}
                           ${TENSORCHECK_XXHASH_INCLUDE_DIR})
target_link_libraries(tensorcheck_support PUBLIC tensorcheck_vocabulary fmt::fmt
                      nlohmann_json::nlohmann_json Threads::Threads
                      PRIVATE ICU::uc CpuFeatures::cpu_features)
set_source_files_properties(set_elements.cpp transpose.cpp PROPERTIES
                            COMPILE_OPTIONS "${TENSORCHECK_VECTOR_OPTIONS}")
