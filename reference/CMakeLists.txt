# These two targets use the standard library only. Code under test may link the vocabulary, and never
# the kernels that judge it.
file(GLOB vocabulary_sources CONFIGURE_DEPENDS tensor/*.cpp operators/*.cpp graph/*.cpp
     formula/*.cpp)
add_library(tensorcheck_vocabulary STATIC ${vocabulary_sources})

file(GLOB kernel_sources CONFIGURE_DEPENDS bounds/*.cpp kernels/*.cpp interpreter/*.cpp)
add_library(tensorcheck_reference STATIC ${kernel_sources})
target_link_libraries(tensorcheck_reference PUBLIC tensorcheck_vocabulary)

add_subdirectory(fast)
