# oneDNN 2 and 3 differ in their interface, so the adapter is built once for each major version
# whose headers are found. Which library of that version it runs is decided when a worker starts.
set(TENSORCHECK_ONEDNN_PREFIXES "" CACHE STRING "Further install prefixes of oneDNN")
file(GLOB fetched CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.deps/onednn-*)
list(SORT fetched COMPARE NATURAL ORDER DESCENDING)
set(prefixes ${TENSORCHECK_ONEDNN_PREFIXES} ${fetched} ${CMAKE_PREFIX_PATH} $ENV{DNNLROOT}
             $ENV{CONDA_PREFIX} /usr/local /usr)

# The spellings and the contract need no oneDNN, and the main program uses them too.
add_library(tensorcheck_onednn_terms STATIC names.cpp quantization.cpp contract.cpp)
target_link_libraries(tensorcheck_onednn_terms PUBLIC tensorcheck_backend)

set(majors "")
set(installs "")
foreach(prefix IN LISTS prefixes)
  set(header ${prefix}/include/oneapi/dnnl/dnnl_version.h)
  unset(library)
  find_library(library dnnl PATHS ${prefix} PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE}
               NO_DEFAULT_PATH NO_CACHE)
  if(NOT EXISTS ${header} OR NOT library)
    continue()
  endif()
  list(APPEND installs ${prefix})
  file(STRINGS ${header} major REGEX "define DNNL_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" major "${major}")
  if(major IN_LIST majors OR NOT major MATCHES "^[23]$")
    continue()
  endif()
  list(APPEND majors ${major})
  message(STATUS "oneDNN ${major}: ${library}")

  set(target tensorcheck_onednn${major})
  add_library(${target} STATIC backend.cpp memory.cpp attributes.cpp primitives.cpp)
  if(NOT prefix STREQUAL "/usr")
    target_include_directories(${target} SYSTEM PRIVATE ${prefix}/include)
  endif()
  target_link_libraries(${target} PUBLIC tensorcheck_onednn_terms ${library} ${CMAKE_DL_LIBS})
  # The library may need a newer C++ runtime than ours, which it finds in its own prefix.
  target_link_options(${target} INTERFACE -Wl,--allow-shlib-undefined)
endforeach()

if(NOT majors)
  message(WARNING "oneDNN was not found (Debian: libdnnl-dev), so the onednn backend is missing")
endif()
set(TENSORCHECK_ONEDNN_MAJORS "${majors}" CACHE INTERNAL "")
set(TENSORCHECK_ONEDNN_INSTALLS "${installs}" CACHE INTERNAL "")
