# The program that reads FBX and DAE. It lies in libexec/sinew, in the build folder as when installed, which is where
# src/formats/import/helper.c looks.
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)

sinew_sources(import_sources apps/import)
add_executable(sinew_import ${import_sources})
# The generator expression keeps a configuration's name out of the path.
set_target_properties(sinew_import PROPERTIES OUTPUT_NAME sinew-import RUNTIME_OUTPUT_DIRECTORY $<1:libexec/sinew>)
target_include_directories(sinew_import PRIVATE include)
target_compile_definitions(sinew_import PRIVATE $<$<BOOL:${SINEW_SANITIZE}>:SINEW_SANITIZED>)
target_link_libraries(sinew_import PRIVATE PkgConfig::ASSIMP PkgConfig::JSON_C m)
add_dependencies(sinew sinew_import)

# Inside another project nothing is installed, so the last place to look is where it was built.
set(importer_home ${PROJECT_BINARY_DIR}/libexec)
if(PROJECT_IS_TOP_LEVEL)
  set(importer_home ${CMAKE_INSTALL_FULL_LIBEXECDIR})
endif()
set_property(SOURCE src/formats/import/helper.c APPEND PROPERTY COMPILE_DEFINITIONS
  "SINEW_INSTALLED_IMPORTER=\"${importer_home}/sinew/sinew-import\"")
