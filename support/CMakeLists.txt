file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_support STATIC ${sources})
target_link_libraries(tensorcheck_support PUBLIC tensorcheck_vocabulary fmt::fmt
                      nlohmann_json::nlohmann_json Threads::Threads)
