file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(cjtop ${sources})
target_link_libraries(cjtop PRIVATE tools_common)
