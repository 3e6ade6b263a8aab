add_library(tensorcheck_backend STATIC backend.cpp contract.cpp)
target_link_libraries(tensorcheck_backend PUBLIC tensorcheck_vocabulary)

file(GLOB eigen_sources CONFIGURE_DEPENDS eigen/*.cpp)
add_library(tensorcheck_eigen STATIC ${eigen_sources})
target_link_libraries(tensorcheck_eigen PUBLIC tensorcheck_backend PRIVATE Eigen3::Eigen)
# Eigen documents that its fast mode, the default, gives up accuracy: there sqrt(inf) is NaN.
target_compile_definitions(tensorcheck_eigen PRIVATE EIGEN_FAST_MATH=0)

add_subdirectory(onednn)
add_subdirectory(plugin)
add_subdirectory(worker)
