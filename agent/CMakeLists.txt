file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(agent STATIC ${sources})
target_link_libraries(agent PUBLIC PkgConfig::JANSSON PkgConfig::ELF PkgConfig::BSD ZLIB::ZLIB Threads::Threads m)
