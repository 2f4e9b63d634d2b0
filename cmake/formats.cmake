# The whole library: the core, file formats and jobs on files.
enable_language(CXX) # Draco has only a C++ interface
find_package(PkgConfig REQUIRED)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libpng stb zlib)
find_library(GIF_LIBRARY gif REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)

sinew_sources(library_sources src/formats src/project)
add_library(sinew STATIC ${library_sources} ${file_system_sources} src/formats/gltf/draco.cpp)
set_target_properties(sinew PROPERTIES OUTPUT_NAME sinew_internal CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_include_directories(sinew PRIVATE src)
target_link_libraries(sinew PUBLIC sinew_core PkgConfig::JSON_C
                            PRIVATE PkgConfig::CODECS ${GIF_LIBRARY} ${DRACO_LIBRARY} ${MESHOPTIMIZER_LIBRARY})
