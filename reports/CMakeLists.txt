file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_reports STATIC ${sources})
target_link_libraries(tensorcheck_reports PUBLIC tensorcheck_support)
