# Flags for every target of this project.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions catch misuse of the API and stay on unless a host's build type turns them off.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options($<IF:$<BOOL:${SINEW_SANITIZE}>,-O1,-O2>)
endif()

# Fused multiply-add would make results differ between processors.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wvla -Wformat=2
                    $<$<COMPILE_LANGUAGE:C>:-Wpedantic> $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes> -Wno-missing-field-initializers
                    -Wno-format-nonliteral $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)
add_compile_options(-ffunction-sections -fdata-sections) # so that a host links only what it calls
add_compile_definitions(_GNU_SOURCE)

if(SINEW_WERROR)
  add_compile_options(-Werror)
endif()
if(SINEW_SANITIZE)
  add_compile_options(-g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# Sets `out` to the C files in and below the folders.
function(sinew_sources out)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${out} ${found} PARENT_SCOPE)
endfunction()
