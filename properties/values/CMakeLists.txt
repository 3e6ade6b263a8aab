# Workers link this too, so it stays apart from RapidCheck.
add_library(tensorcheck_values STATIC fill.cpp overlays.cpp plain_fill.cpp quick_fill.cpp)
target_link_libraries(tensorcheck_values PUBLIC tensorcheck_support)
target_compile_options(tensorcheck_values PRIVATE ${TENSORCHECK_VECTOR_OPTIONS})
# It includes itself once for each vector target.
set_source_files_properties(plain_fill.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
