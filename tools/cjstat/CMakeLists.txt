file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjstat ${sources})
target_link_libraries(cjstat PRIVATE tools_common)
