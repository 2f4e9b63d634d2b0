# The core: plain arrays in and out, and no dependency but the C library and threads.
set(system_libraries "")
if(NOT WIN32)
  set(system_libraries m pthread)
endif()

sinew_sources(core_sources src/base src/geometry src/skeleton src/weights src/deform src/motion src/soft src/rig
              src/render)
set(file_system_sources ${core_sources})
list(FILTER file_system_sources INCLUDE REGEX "/src/base/(file|folder|process)\\.c$")
list(REMOVE_ITEM core_sources ${file_system_sources})
set(kernel_sources ${core_sources})
list(FILTER kernel_sources INCLUDE REGEX "\\.lanes\\.c$")

add_library(sinew_core STATIC ${core_sources})
set_target_properties(sinew_core PROPERTIES OUTPUT_NAME sinew_core_internal)
set(core_objects $<TARGET_OBJECTS:sinew_core>)
target_include_directories(sinew_core PUBLIC include PRIVATE src)
target_link_libraries(sinew_core PUBLIC ${system_libraries})

# The library holds each kernel's scalar build, and one more for each instruction set: see src/base/lanes.h.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(instruction_sets SSE2 AVX2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets NEON)
endif()
foreach(set IN LISTS instruction_sets)
  add_library(sinew_kernels_${set} OBJECT ${kernel_sources})
  target_include_directories(sinew_kernels_${set} PRIVATE include src)
  target_compile_definitions(sinew_kernels_${set} PRIVATE SN_LANES_${set})
  target_compile_options(sinew_kernels_${set} PRIVATE $<$<STREQUAL:${set},AVX2>:-mavx2>)
  if(MINGW) # GCC spills AVX registers as if Windows aligned the stack to 32 bytes
    target_compile_options(sinew_kernels_${set} PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
  target_sources(sinew_core PRIVATE $<TARGET_OBJECTS:sinew_kernels_${set}>)
  list(APPEND core_objects $<TARGET_OBJECTS:sinew_kernels_${set}>)
endforeach()

# Beside SIMD kernels the scalar ones are only a reference, and the slowest files to optimise.
if(instruction_sets AND NOT SINEW_SANITIZE)
  set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS
    $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,sinew_core>:-Og>)
endif()

# Under the sanitizers a kernel takes ten times as long to optimise, which pays only for the one that most tests run.
if(SINEW_SANITIZE)
  set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS
    $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,sinew_kernels_AVX2>>:$<IF:$<C_COMPILER_ID:GNU>,-Og,-O0>>)
endif()
