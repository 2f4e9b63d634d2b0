# Fonts for text objects.
pkg_check_modules(STB_TRUETYPE REQUIRED IMPORTED_TARGET stb)
target_link_libraries(sinew PRIVATE PkgConfig::STB_TRUETYPE)
