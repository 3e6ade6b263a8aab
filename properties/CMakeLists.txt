find_package(rapidcheck REQUIRED)

add_subdirectory(campaign)
add_subdirectory(verify)
add_subdirectory(workers)
add_subdirectory(kernels)
add_subdirectory(programs)
add_subdirectory(rewrites)
