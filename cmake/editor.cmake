# The editor: its page is bundled into one C array, so the program needs neither Node nor a network to run.
find_program(NODE_PROGRAM node REQUIRED)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS web/*.ts web/*.css)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/generated/page.c
  COMMAND ${NODE_PROGRAM} web/bundle.mjs ${PROJECT_BINARY_DIR}/generated/page.c
  DEPENDS web/bundle.mjs package-lock.json ${page_sources}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the editor's page"
  VERBATIM)

sinew_sources(server_sources apps/server)
add_library(sinew_server STATIC ${server_sources} ${PROJECT_BINARY_DIR}/generated/page.c)
target_include_directories(sinew_server PUBLIC apps)
target_link_libraries(sinew_server PUBLIC sinew ${CIVETWEB_LIBRARY})
