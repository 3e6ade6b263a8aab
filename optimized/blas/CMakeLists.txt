add_library(tensorcheck_blas STATIC backend.cpp library.cpp)
target_link_libraries(tensorcheck_blas PUBLIC tensorcheck_serve)
tensorcheck_worker(blas tensorcheck_blas)
