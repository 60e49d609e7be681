# Builds a tool from the C files of the calling folder. Loading its libraries would add a third to the time of a
# thread dump, and a container may lack them, so the archives come first and --as-needed drops the shared ones.
function(add_tool name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_executable(${name} ${sources})
  set(archives dw elf jansson bsd md z lzma bz2)
  list(TRANSFORM archives REPLACE ".+" "-l:lib\\0.a")
  target_link_libraries(${name} PRIVATE tools_common agent ${archives})
endfunction()

# Every folder with a CMakeLists.txt is a program, but for common/, which they share.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
