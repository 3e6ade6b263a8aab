# oneDNN 2 and 3 differ in their interface, so the adapter is built once for each major version
# whose headers are found. Which library of that version it runs is decided when a worker starts.
set(TENSORCHECK_ONEDNN_PREFIXES "" CACHE STRING "Further install prefixes of oneDNN")
file(GLOB fetched CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.deps/onednn-*)
list(SORT fetched COMPARE NATURAL ORDER DESCENDING)
set(prefixes ${TENSORCHECK_ONEDNN_PREFIXES} ${fetched} ${CMAKE_PREFIX_PATH} $ENV{DNNLROOT}
             $ENV{CONDA_PREFIX} /usr/local /usr)

# The spellings and the contract need no oneDNN, and the main program uses them too.
add_library(tensorcheck_onednn_terms STATIC names.cpp quantization.cpp contract.cpp sdpa.cpp)
target_link_libraries(tensorcheck_onednn_terms PUBLIC tensorcheck_backend)

# The main program's side: finding a library, and reading and writing its formats.
file(GLOB sources CONFIGURE_DEPENDS benchdnn/*.cpp log/*.cpp primitives/*.cpp standalone/*.cpp)
add_library(tensorcheck_onednn STATIC files.cpp installs.cpp ${sources})
target_link_libraries(tensorcheck_onednn PUBLIC tensorcheck_onednn_terms tensorcheck_protocol)
target_compile_definitions(tensorcheck_onednn PRIVATE
                           TENSORCHECK_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(tensorcheck_subjects PUBLIC tensorcheck_onednn)

# The start of every standalone program, as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS standalone/prelude.txt)
file(READ standalone/prelude.txt text)
file(CONFIGURE OUTPUT generated/standalone_prelude.h @ONLY
     CONTENT "inline constexpr const char* standalone_prelude = R\"prelude(@text@)prelude\";\n")
target_include_directories(tensorcheck_onednn PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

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
  if(major STREQUAL "2")
    tensorcheck_property_tests(onednn:${prefix} gnorm attention rope)
  else()
    tensorcheck_property_tests(onednn:${prefix} rope)
  endif()
  if(major IN_LIST majors OR NOT major MATCHES "^[23]$")
    continue()
  endif()
  list(APPEND majors ${major})
  message(STATUS "oneDNN ${major}: ${library}")

  set(target tensorcheck_onednn${major})
  add_library(${target} STATIC backend.cpp memory.cpp attributes.cpp descriptors.cpp
              partition.cpp)
  if(NOT prefix STREQUAL "/usr")
    target_include_directories(${target} SYSTEM PRIVATE ${prefix}/include)
  endif()
  target_link_libraries(${target} PUBLIC tensorcheck_onednn_terms ${library} ${CMAKE_DL_LIBS})
  # The library may need a newer C++ runtime than ours, which it finds in its own prefix.
  target_link_options(${target} INTERFACE -Wl,--allow-shlib-undefined)

  tensorcheck_worker(onednn${major} ${target})
  # Its parent names the library. A path built in could silently stand in for that one.
  set_target_properties(tensorcheck-worker-onednn${major} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()

if(NOT majors)
  message(WARNING "oneDNN was not found (Debian: libdnnl-dev), so the onednn backend is missing")
endif()
set(TENSORCHECK_ONEDNN_MAJORS "${majors}" CACHE INTERNAL "")
set(TENSORCHECK_ONEDNN_INSTALLS "${installs}" CACHE INTERNAL "")

# The program looks for oneDNN where the build found it, among other places.
list(JOIN installs "\n" lines)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/share/tensorcheck/onednn-prefixes CONTENT "${lines}\n")
