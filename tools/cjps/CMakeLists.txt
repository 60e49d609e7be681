file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjps ${sources})
target_link_libraries(cjps PRIVATE tools_common)
