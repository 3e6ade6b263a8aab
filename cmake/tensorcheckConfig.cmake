# Defines tensorcheck::program and tensorcheck::plugin, which need nothing else, and
# tensorcheck::gtest where the libraries that it links are found.

include(${CMAKE_CURRENT_LIST_DIR}/tensorcheckTargets.cmake)

if(CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
  find_package(fmt QUIET)
  find_package(rapidcheck QUIET)
  if(TARGET Threads::Threads AND TARGET fmt::fmt AND TARGET rapidcheck)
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
           "which needs C++, fmt and RapidCheck (Debian: libfmt-dev librapidcheck-dev).")
  endif()
endforeach()
