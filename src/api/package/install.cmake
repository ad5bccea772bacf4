# The shared library, and what `cmake --install` and CPack carry. Every path is relative to the
# prefix, so an installation can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(weftsim_shared SHARED $<TARGET_OBJECTS:libweftsim>)
# Before 1.0, a minor release may change the layout of what policies see.
set_target_properties(weftsim_shared PROPERTIES OUTPUT_NAME weftsim EXPORT_NAME weftsim
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(weftsim_shared INTERFACE
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(weftsim_shared PRIVATE $<TARGET_PROPERTY:libweftsim,LINK_LIBRARIES>)
target_link_options(weftsim_shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_property(TARGET weftsim_shared PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_dependencies(weftsim_shared libweftsim)

add_custom_command(OUTPUT weftsim.1 machine.schema.json workload.schema.json
  COMMAND weftsim --manual > weftsim.1
  COMMAND weftsim params --schema machine > machine.schema.json
  COMMAND weftsim params --schema workload > workload.schema.json
  DEPENDS weftsim)
add_custom_target(generated ALL DEPENDS weftsim.1)

file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(${CMAKE_CURRENT_LIST_DIR}/weftsim.pc.in weftsim.pc @ONLY)
write_basic_package_version_file(weftsimConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(built ${PROJECT_BINARY_DIR})
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weftsim)
install(TARGETS weftsim)
install(TARGETS weftsim_shared EXPORT weftsim)
install(EXPORT weftsim NAMESPACE weftsim:: FILE weftsimConfig.cmake DESTINATION ${cmake_folder})
install(FILES ${built}/weftsimConfigVersion.cmake DESTINATION ${cmake_folder})
install(FILES ${built}/weftsim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/weftsim TYPE INCLUDE)
# src/api/presets.c looks for this folder.
install(DIRECTORY configs workloads DESTINATION share/weftsim)
install(FILES ${built}/machine.schema.json ${built}/workload.schema.json DESTINATION share/weftsim)
install(FILES ${built}/weftsim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES docs/completion.sh DESTINATION share/bash-completion/completions RENAME weftsim)
install(DIRECTORY docs/ TYPE DOC PATTERN *.sh EXCLUDE)
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The weftsim developers")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION "Simulates nodes that each hold a GPU, an RDMA NIC and an FPGA switch
on one clock, and says how fast and how fairly jobs run on them, and why.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
