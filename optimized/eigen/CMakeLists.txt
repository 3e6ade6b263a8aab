file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|subject).cpp$")
add_library(tensorcheck_eigen STATIC ${sources})
target_link_libraries(tensorcheck_eigen PUBLIC tensorcheck_backend PRIVATE Eigen3::Eigen)
# Eigen documents that its fast mode, the default, gives up accuracy: there sqrt(inf) is NaN.
target_compile_definitions(tensorcheck_eigen PRIVATE EIGEN_FAST_MATH=0)

tensorcheck_worker(eigen tensorcheck_eigen)
tensorcheck_property_tests(eigen)
