# The kernel properties as ctest tests: one for each operator and backend.
tensorcheck_test(kernel_properties SOURCES kernel_properties.cpp LIBRARIES tensorcheck_kernels)
get_property(backends GLOBAL PROPERTY tensorcheck_tested_backends)
list(JOIN backends "," backends)
target_compile_definitions(kernel_properties PRIVATE TESTED_BACKENDS="${backends}")
add_dependencies(kernel_properties tensorcheck_worker_programs)
