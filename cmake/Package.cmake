# `cpack` makes a .tar.gz and, where dpkg is, a .deb.

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR tensorcheck)
set(CPACK_PACKAGE_CONTACT "The tensorcheck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Property-based checks of tensor kernels and ML compilers")
set(CPACK_PACKAGE_DESCRIPTION "Draws random cases, judges each against a naive reference within a\nderived error bound, and shrinks the failures.")
set(CPACK_PACKAGE_FILE_NAME tensorcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only tensorcheck::gtest needs these.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libfmt-dev, librapidcheck-dev, libicu-dev, libcpu-features-dev, libpugixml-dev, libgtest-dev, libgmock-dev")

# A oneDNN from outside Debian is looked for at run time, and is no dependency. dpkg-shlibdeps must
# see it all the same, but not the C++ runtime in its prefix.
set(outside ${PROJECT_BINARY_DIR}/package/outside-libraries)
file(REMOVE_RECURSE ${outside})
file(MAKE_DIRECTORY ${outside})
foreach(major IN LISTS TENSORCHECK_ONEDNN_MAJORS)
  get_target_property(libraries tensorcheck_onednn${major} LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "/libdnnl\\.so")
  if(libraries AND NOT libraries MATCHES "^/usr/lib")
    file(CREATE_LINK ${libraries} ${outside}/libdnnl.so.${major} SYMBOLIC)
  endif()
endforeach()
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${outside})

include(CPack)
