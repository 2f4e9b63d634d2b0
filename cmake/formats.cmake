# The whole library: the core, file formats and jobs on files.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)

sinew_sources(library_sources src/formats src/project)
add_library(sinew STATIC ${library_sources} ${file_system_sources})
set_target_properties(sinew PROPERTIES OUTPUT_NAME sinew_internal)
target_include_directories(sinew PRIVATE src)
target_link_libraries(sinew PUBLIC sinew_core PkgConfig::JSON_C)
