# The editor: its page is bundled into one C array, so the program needs neither Node nor a network to run.
if(NOT SINEW_COMMAND)
  return()
endif()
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
target_link_libraries(sinew_command PRIVATE sinew_server)
if(TARGET sinew_test_support)
  target_link_libraries(sinew_test_support PUBLIC sinew_server)
endif()

# The fuzz target is defined by a later file.
function(sinew_link_editor_fuzzer)
  if(TARGET fuzz_editor)
    target_link_libraries(fuzz_editor PRIVATE sinew_server)
  endif()
endfunction()
cmake_language(DEFER CALL sinew_link_editor_fuzzer)
