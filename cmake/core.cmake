# The core: plain arrays in and out, and no dependency but the C library and threads.
find_package(Threads REQUIRED)

sinew_sources(core_sources src/base src/geometry src/skeleton src/weights src/deform src/motion src/soft src/rig
              src/render)
set(kernel_sources ${core_sources})
list(FILTER kernel_sources INCLUDE REGEX "\\.lanes\\.c$")

add_library(sinew_core STATIC ${core_sources})
target_include_directories(sinew_core PUBLIC include PRIVATE src)
target_link_libraries(sinew_core PUBLIC Threads::Threads m)

# The library holds each kernel's scalar build, and one more for each instruction set: see src/base/lanes.h.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(instruction_sets SSE2 AVX2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets NEON)
endif()
if(kernel_sources)
  foreach(set IN LISTS instruction_sets)
    add_library(sinew_kernels_${set} OBJECT ${kernel_sources})
    target_include_directories(sinew_kernels_${set} PRIVATE include src)
    target_compile_definitions(sinew_kernels_${set} PRIVATE SN_LANES_${set})
    target_compile_options(sinew_kernels_${set} PRIVATE $<$<STREQUAL:${set},AVX2>:-mavx2>)
    target_sources(sinew_core PRIVATE $<TARGET_OBJECTS:sinew_kernels_${set}>)
  endforeach()
endif()
