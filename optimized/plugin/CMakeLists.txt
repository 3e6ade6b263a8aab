find_path(TENSORCHECK_DLPACK_INCLUDE_DIR dlpack/dlpack.h DOC "DLPack's header (libdlpack-dev)" REQUIRED)

# All that a plugin needs of us.
add_library(tensorcheck_plugin INTERFACE)
add_library(tensorcheck::plugin ALIAS tensorcheck_plugin)
target_include_directories(tensorcheck_plugin INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${TENSORCHECK_DLPACK_INCLUDE_DIR}>
  $<INSTALL_INTERFACE:include>)

add_library(tensorcheck_plugin_backend STATIC backend.cpp call.cpp implementation.cpp declared_sizes.cpp words.cpp)
target_link_libraries(tensorcheck_plugin_backend PUBLIC tensorcheck_backend tensorcheck_plugin
                      PRIVATE ${CMAKE_DL_LIBS})
tensorcheck_worker(plugin tensorcheck_plugin_backend)
