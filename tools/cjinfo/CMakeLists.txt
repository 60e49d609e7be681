file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjinfo ${sources})
target_link_libraries(cjinfo PRIVATE tools_common)
