file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tools_common STATIC ${sources})
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET GLOBAL ncursesw)
target_link_libraries(tools_common PUBLIC agent PkgConfig::NCURSES)
