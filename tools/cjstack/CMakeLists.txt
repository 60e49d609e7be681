file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjstack ${sources})
target_link_libraries(cjstack PRIVATE tools_common)
