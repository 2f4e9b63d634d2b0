# tests/FOLDER/test_NAME.c is the program and the test FOLDER_NAME; other C files in tests/ are shared support.
# tests/FOLDER/NAME.test.mjs runs under Node. examples/NAME.c is example_NAME, and bench/NAME.c is bench_NAME.
enable_testing()
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_custom_target(tests DEPENDS sinew_command)
add_custom_target(benchmarks DEPENDS sinew_command)

sinew_sources(test_sources tests)
set(support_sources ${test_sources})
list(FILTER support_sources EXCLUDE REGEX "/test_[^/]*$|/tests/cross/")
list(FILTER test_sources INCLUDE REGEX "/test_[^/]*$")

add_library(sinew_test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_include_directories(sinew_test_support PUBLIC src tests)
target_link_libraries(sinew_test_support PUBLIC sinew_server PkgConfig::CMOCKA)
set_source_files_properties(tests/support/places.c PROPERTIES COMPILE_DEFINITIONS
  "SINEW_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SINEW_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

foreach(source IN LISTS test_sources)
  string(REGEX REPLACE ".*/([^/]+)/test_([^/]+)\\.c$" "\\1_\\2" name ${source})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  target_link_libraries(${name} PRIVATE sinew_test_support)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS c TIMEOUT 600)
endforeach()

file(GLOB_RECURSE node_tests CONFIGURE_DEPENDS tests/*.test.mjs)
foreach(script IN LISTS node_tests)
  string(REGEX REPLACE ".*/([^/]+)/([^/]+)\\.test\\.mjs$" "\\1_\\2" name ${script})
  add_test(NAME ${name} COMMAND node --test --test-reporter=tap ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS node TIMEOUT 600 ENVIRONMENT SINEW_BUILD=${PROJECT_BINARY_DIR})
endforeach()

set_tests_properties(release_embed editor_page editor_server PROPERTIES COST 100) # the longest start first

# Adds PREFIX_NAME for each FOLDER/NAME.c, and makes `group` build them.
function(sinew_programs folder prefix group)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${prefix}_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${prefix}_${name} PRIVATE ${ARGN})
    add_dependencies(${group} ${prefix}_${name})
  endforeach()
endfunction()
sinew_programs(examples example tests sinew)
sinew_programs(bench bench benchmarks sinew_test_support)
