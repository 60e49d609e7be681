file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tools_common STATIC ${sources})
target_link_libraries(tools_common PUBLIC agent)
