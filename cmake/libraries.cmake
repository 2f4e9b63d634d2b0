# The libraries that users link, which show only the sinew_ symbols: sinew::sinew (shared), sinew::static and
# sinew::core (static). The tests link the plain archives instead, as they call what is inside.

# An archive cannot hide a symbol that its members share, so they are first linked into one.
function(sinew_static_library target name)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(sealed ${PROJECT_BINARY_DIR}/generated/${name}.o)
    add_custom_command(
      OUTPUT ${sealed}
      COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${sealed} ${ARGN}
      COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=sinew_* ${sealed}
      DEPENDS ${ARGN}
      COMMENT "Hiding the inner symbols of ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    add_library(${target} STATIC ${sealed})
  else()
    add_library(${target} STATIC ${ARGN})
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  add_dependencies(${target} sinew_core)
endfunction()

macro(sinew_publish target name)
  add_library(sinew::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  list(APPEND public_libraries ${target})
endmacro()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
set(public_libraries "")
sinew_static_library(sinew_core_static sinew_core ${core_objects})
target_link_libraries(sinew_core_static INTERFACE ${system_libraries})
sinew_publish(sinew_core_static core)
if(SINEW_CORE_ONLY)
  return()
endif()

# By plain name, so that the installed package holds no path of the machine that built it.
set(format_libraries json-c png stb gif draco meshoptimizer z stdc++)
sinew_static_library(sinew_static sinew ${core_objects} $<TARGET_OBJECTS:sinew>)
add_dependencies(sinew_static sinew)
target_link_libraries(sinew_static INTERFACE ${format_libraries} ${system_libraries})
sinew_publish(sinew_static static)

# Later releases only add to the API, so the soname stays.
file(CONFIGURE OUTPUT generated/exports.map CONTENT "{ global: sinew_*; local: *; };\n")
add_library(sinew_shared SHARED ${core_objects} $<TARGET_OBJECTS:sinew>)
set_target_properties(sinew_shared PROPERTIES OUTPUT_NAME sinew VERSION ${PROJECT_VERSION} SOVERSION 0
                                              LINKER_LANGUAGE C)
target_link_options(sinew_shared PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/generated/exports.map
                    LINKER:--gc-sections $<$<NOT:$<BOOL:${SINEW_SANITIZE}>>:LINKER:--no-undefined>)
target_link_libraries(sinew_shared PRIVATE ${format_libraries} ${system_libraries})
add_dependencies(sinew_shared sinew)
sinew_publish(sinew_shared sinew)
