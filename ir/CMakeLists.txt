find_path(MLIR_INCLUDE_DIR mlir/IR/Operation.h HINTS /usr/lib/llvm-22/include NO_DEFAULT_PATH
          DOC "The headers of MLIR 22 and LLVM 22 (libmlir-22-dev, llvm-22-dev)" REQUIRED)

# The few static components that we use load in no time; the shared libraries take 50 ms a process.
set(mlir_archives)
foreach(component IN ITEMS
        MLIRAsmParser MLIRIR MLIRSupport MLIRDialect MLIRFuncDialect MLIRArithDialect MLIRUBDialect
        MLIRCallInterfaces MLIRCastInterfaces MLIRControlFlowInterfaces MLIRFunctionInterfaces
        MLIRInferIntRangeCommon MLIRInferIntRangeInterface MLIRInferTypeOpInterface
        MLIRShapedOpInterfaces MLIRSideEffectInterfaces MLIRTransformUtils MLIRRewrite MLIRRewritePDL
        MLIRPDLDialect MLIRPDLInterpDialect MLIRPDLToPDLInterp MLIRPass MLIRAnalysis
        MLIRAffineDialect MLIRIndexDialect MLIRLinalgDialect MLIRMathDialect MLIRSCFDialect
        MLIRTensorDialect MLIRMemRefDialect MLIRComplexDialect MLIRControlFlowDialect
        MLIRBufferizationDialect MLIRSparseTensorDialect MLIRArithUtils MLIRDialectUtils
        MLIRDataLayoutInterfaces MLIRDestinationStyleOpInterface MLIRIndexingMapOpInterface
        MLIRLoopLikeInterface MLIRMemOpInterfaces MLIRMemorySlotInterfaces MLIRParallelCombiningOpInterface
        MLIRPresburger MLIRSubsetOpInterface MLIRValueBoundsOpInterface MLIRViewLikeInterface
        LLVMSupport LLVMDemangle)
  find_library(${component}_ARCHIVE lib${component}.a HINTS ${MLIR_INCLUDE_DIR}/../lib
               NO_DEFAULT_PATH REQUIRED)
  mark_as_advanced(${component}_ARCHIVE)
  list(APPEND mlir_archives ${${component}_ARCHIVE})
endforeach()
list(JOIN mlir_archives "," mlir_archives)

# Link this privately, so that MLIR's headers stay out of the layers above.
add_library(tensorcheck_mlir INTERFACE)
target_include_directories(tensorcheck_mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIR})
target_link_libraries(tensorcheck_mlir INTERFACE "$<LINK_GROUP:RESCAN,${mlir_archives}>"
                      Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tensorcheck_mlir INTERFACE LINKER:--gc-sections)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_ir STATIC ${sources})
# The time goes to MLIR's own code, and its headers are slow to optimize.
target_compile_options(tensorcheck_ir PRIVATE -O1)
target_link_libraries(tensorcheck_ir PUBLIC tensorcheck_support PRIVATE tensorcheck_mlir)
