# The libraries behind compressed glTF, FBX and pictures. Draco has only a C++ interface.
enable_language(CXX)
pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET libpng stb zlib)
find_library(GIF_LIBRARY gif REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)

target_sources(sinew PRIVATE src/formats/gltf/draco.cpp)
set_target_properties(sinew PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_link_libraries(sinew PRIVATE PkgConfig::PICTURES ${GIF_LIBRARY} ${DRACO_LIBRARY} ${MESHOPTIMIZER_LIBRARY})
