file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cjhat ${sources})
target_link_libraries(cjhat PRIVATE tools_common)
