# The `sinew` command. It sees only the public headers.
sinew_sources(command_sources apps/cli)

set(command_list "")
foreach(source IN LISTS command_sources)
  if(source MATCHES "/command_([a-z]+)\\.c$")
    string(APPEND command_list "COMMAND(${CMAKE_MATCH_1})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/command_list.h CONTENT "${command_list}")

add_executable(sinew_command ${command_sources})
set_target_properties(sinew_command PROPERTIES OUTPUT_NAME sinew)
target_include_directories(sinew_command PRIVATE apps ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(sinew_command PRIVATE sinew)
