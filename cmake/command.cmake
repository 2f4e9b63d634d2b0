# The `sinew` command. It sees only the public headers.
sinew_sources(command_sources apps/cli)
add_executable(sinew_command ${command_sources})
set_target_properties(sinew_command PROPERTIES OUTPUT_NAME sinew)
target_include_directories(sinew_command PRIVATE apps)
target_link_libraries(sinew_command PRIVATE sinew sinew_server)
