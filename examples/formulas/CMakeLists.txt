cmake_minimum_required(VERSION 3.25)
project(formulas LANGUAGES C)

if(NOT TARGET tensorcheck::plugin)
  find_package(tensorcheck 0.5 REQUIRED COMPONENTS plugin)
endif()
enable_testing()

foreach(name IN ITEMS flash_attention gated_mlp add_rms_norm int4_matmul)
  add_library(${name} MODULE ${name}.c)
  target_link_libraries(${name} PRIVATE tensorcheck::plugin m)
  target_compile_options(${name} PRIVATE -O2)
  set_target_properties(${name} PROPERTIES C_STANDARD 99)
  add_test(NAME example.${name}
           COMMAND tensorcheck::program fuzz --backend $<TARGET_FILE:${name}> --cases 200 --out ${name}-out)
endforeach()
