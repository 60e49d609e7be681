file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjmap ${sources})
target_link_libraries(cjmap PRIVATE tools_common)
