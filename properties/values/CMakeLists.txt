# Workers link this too, so it stays apart from RapidCheck.
add_library(tensorcheck_values STATIC fill.cpp overlays.cpp quick_fill.cpp set_elements.cpp)
target_link_libraries(tensorcheck_values PUBLIC tensorcheck_support)
target_compile_options(tensorcheck_values PRIVATE -O3 -fno-trapping-math)
