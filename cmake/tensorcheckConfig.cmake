# Defines tensorcheck::program and tensorcheck::plugin, which need nothing else, and
# tensorcheck::gtest where the libraries that it links are found.

include(${CMAKE_CURRENT_LIST_DIR}/tensorcheckTargets.cmake)

if(CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
  find_package(fmt QUIET)
  find_package(rapidcheck QUIET)
  find_package(ICU QUIET COMPONENTS uc)
  find_package(CpuFeatures QUIET)
  find_package(pugixml QUIET)
  if(TARGET Threads::Threads AND TARGET fmt::fmt AND TARGET rapidcheck AND TARGET ICU::uc
     AND TARGET CpuFeatures::cpu_features AND TARGET pugixml::pugixml)
    include(${CMAKE_CURRENT_LIST_DIR}/tensorcheckLibraryTargets.cmake)
  endif()
endif()

foreach(tensorcheck_component IN LISTS tensorcheck_FIND_COMPONENTS)
  if(TARGET tensorcheck::${tensorcheck_component})
    set(tensorcheck_${tensorcheck_component}_FOUND TRUE)
  elseif(tensorcheck_FIND_REQUIRED_${tensorcheck_component})
    set(tensorcheck_FOUND FALSE)
    string(CONCAT tensorcheck_NOT_FOUND_MESSAGE
           "It lacks the component ${tensorcheck_component}. There are program, plugin and gtest, "
           "which needs C++, fmt, RapidCheck, ICU, cpu_features and pugixml (Debian: libfmt-dev "
           "librapidcheck-dev libicu-dev libcpu-features-dev libpugixml-dev).")
  endif()
endforeach()
