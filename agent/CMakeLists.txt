file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(agent STATIC ${sources})
target_link_libraries(agent PUBLIC PkgConfig::JANSSON PkgConfig::ELF PkgConfig::BSD ZLIB::ZLIB Threads::Threads supc++ m)

# The compiler does not list the files that EMBED_FILE takes in.
file(GLOB page_parts CONFIGURE_DEPENDS report/*.css report/*.html report/*.js)
file(GLOB reports report/*.c)
set_source_files_properties(${reports} PROPERTIES OBJECT_DEPENDS "${page_parts}")
