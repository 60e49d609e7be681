file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjcmd ${sources})
target_link_libraries(cjcmd PRIVATE tools_common)
