file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_kernels STATIC ${sources})
target_link_libraries(tensorcheck_kernels PUBLIC tensorcheck_engine tensorcheck_workers tensorcheck_fast)
