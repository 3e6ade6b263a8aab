# The kernel properties as ctest tests: one for each operator and backend.
tensorcheck_test(kernel_properties SOURCES kernel_properties.cpp LIBRARIES tensorcheck_kernels)
list(JOIN TENSORCHECK_ONEDNN_INSTALLS ":" installs)
target_compile_definitions(kernel_properties PRIVATE TENSORCHECK_ONEDNN_INSTALLS="${installs}")
add_dependencies(kernel_properties tensorcheck_worker_programs)
