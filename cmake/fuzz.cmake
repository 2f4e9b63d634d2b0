# fuzz/NAME.c is the program fuzz_NAME. With SINEW_FUZZ, under clang, it is a libFuzzer target: see scripts/fuzz.
# Otherwise it is a test that replays the files in fuzz/seeds/NAME.
option(SINEW_FUZZ "Build the fuzz targets with libFuzzer" OFF)

add_library(sinew_fuzz_support STATIC EXCLUDE_FROM_ALL fuzz/support/fuzzing.c fuzz/support/models.c
                                                       fuzz/support/mutator.c)
target_include_directories(sinew_fuzz_support PUBLIC src fuzz)
target_link_libraries(sinew_fuzz_support PUBLIC sinew_server)
if(SINEW_FUZZ)
  foreach(library sinew sinew_core sinew_fuzz_support)
    target_compile_options(${library} PUBLIC -fsanitize=fuzzer-no-link)
  endforeach()
  # The core parses nothing, and tracing its comparisons would take most of the time.
  target_compile_options(sinew_core PRIVATE -fno-sanitize-coverage=trace-cmp)
  set_source_files_properties(fuzz/support/mutator.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
  target_link_options(sinew_fuzz_support INTERFACE -fsanitize=fuzzer -Wl,--undefined=LLVMFuzzerCustomMutator)
else()
  target_sources(sinew_fuzz_support PRIVATE fuzz/support/replay.c)
endif()
sinew_programs(fuzz fuzz tests sinew_fuzz_support)
target_sources(fuzz_fbx_lookups PRIVATE apps/import/basics.c apps/import/clusters.c apps/import/glb.c
                                        apps/import/morphs.c)
target_link_libraries(fuzz_fbx_lookups PRIVATE PkgConfig::ASSIMP)

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
foreach(source IN LISTS fuzz_sources)
  get_filename_component(name ${source} NAME_WE)
  if(NOT SINEW_FUZZ)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${PROJECT_SOURCE_DIR}/fuzz/seeds/${name})
    set_tests_properties(fuzz_${name} PROPERTIES LABELS c TIMEOUT 600)
  endif()
endforeach()
