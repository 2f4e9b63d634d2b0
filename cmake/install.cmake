# What `make install` and the packages hold. The installed tree can be moved.
include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/generated)

install(TARGETS ${public_libraries} EXPORT sinew)
install(DIRECTORY include/sinew TYPE INCLUDE)
install(FILES LICENSE README.md ARCHITECTURE.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

install(EXPORT sinew NAMESPACE sinew:: FILE sinew-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/sinew)
write_basic_package_version_file(${generated}/sinew-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/sinew-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/sinew)

function(sinew_pkg_config name libraries private_libraries)
  list(TRANSFORM libraries PREPEND -l)
  list(TRANSFORM private_libraries PREPEND -l)
  list(JOIN libraries " " libraries)
  list(JOIN private_libraries " " private_libraries)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/sinew.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
sinew_pkg_config(sinew-core "sinew_core;${system_libraries}" "")
if(TARGET sinew_shared)
  install(TARGETS sinew_import RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/sinew)
  sinew_pkg_config(sinew sinew "${format_libraries};${system_libraries}")
endif()
if(NOT TARGET sinew_command)
  return()
endif()

install(TARGETS sinew_command)
install(FILES apps/blender/sinew_blender.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew)

# The command writes its own man page and completions.
function(sinew_help topic folder name)
  add_custom_command(OUTPUT ${generated}/${topic}/${name}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}/${topic}
                     COMMAND sinew_command help ${topic} > ${generated}/${topic}/${name} DEPENDS sinew_command)
  add_custom_target(sinew_help_${topic} ALL DEPENDS ${generated}/${topic}/${name})
  install(FILES ${generated}/${topic}/${name} DESTINATION ${folder})
endfunction()
sinew_help(man ${CMAKE_INSTALL_MANDIR}/man1 sinew.1)
sinew_help(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions sinew)
sinew_help(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d sinew.fish)
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr") # where Debian's zsh looks
  sinew_help(zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _sinew)
else()
  sinew_help(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _sinew)
endif()
