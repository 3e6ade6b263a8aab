find_program(LIT lit HINTS /usr/lib/llvm-22/bin DOC "LLVM's test runner (llvm-22-tools)" REQUIRED)
find_program(FILECHECK FileCheck HINTS /usr/lib/llvm-22/bin DOC "From llvm-22-tools" REQUIRED)
cmake_path(GET FILECHECK PARENT_PATH llvm_tools)
configure_file(lit.cfg.py.in ${PROJECT_BINARY_DIR}/corpus/lit.site.cfg.py @ONLY)

# Each .mlir file is a test, but for those in a directory named Inputs, which other files read.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/corpus/*.mlir)
list(FILTER programs EXCLUDE REGEX "/Inputs/")
foreach(program IN LISTS programs)
  add_test(NAME ${program} COMMAND ${LIT} --verbose --workers=1 --skip-test-time-recording
                                   ${PROJECT_BINARY_DIR}/${program})
  set_tests_properties(${program} PROPERTIES LABELS corpus SKIP_REGULAR_EXPRESSION "UNSUPPORTED: corpus")
endforeach()

# outside_test(NAME FILE PREFIX ARGUMENTS...): `tensorcheck ARGUMENTS... FILE | FileCheck FILE`.
function(outside_test name file prefix)
  add_test(NAME conformance/${name}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/outside.sh ${FILECHECK}
                   ${TENSORCHECK_SHARED_DIR}/conformance/${file} ${prefix}
                   $<TARGET_FILE:tensorcheck> ${ARGN})
  set_tests_properties(conformance/${name} PROPERTIES LABELS conformance SKIP_RETURN_CODE 77)
endfunction()

outside_test(tosa/constant-fold tosa/constant-fold.mlir CHECK
             opt --split-input-file --tosa-layerwise-constant-fold --assume-finite)
# The prefix is spelled as in the file.
outside_test(tosa/constant-fold-aggressive tosa/constant-fold.mlir AGGRESIVE
             opt --split-input-file --tosa-layerwise-constant-fold=aggressive-reduce-constant=true
             --assume-finite)
foreach(backend IN ITEMS reference onednn eigen)
  foreach(sample IN ITEMS resnet-ops external-kernels)
    outside_test(paddle/${sample}/${backend} paddle/${sample}.mlir CHECK run --backend ${backend} -i)
  endforeach()
endforeach()

add_test(NAME conformance/stablehlo
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/assertions.sh $<TARGET_FILE:tensorcheck>
                 ${TENSORCHECK_SHARED_DIR}/conformance/stablehlo)
set_tests_properties(conformance/stablehlo PROPERTIES LABELS conformance SKIP_RETURN_CODE 77)
