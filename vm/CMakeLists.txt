if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "The interpreter needs clang 19 or later, for its guaranteed tail calls")
endif()
pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET libmd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(jvm SHARED ${sources})
target_include_directories(jvm SYSTEM PRIVATE ${CJVM_JDK}/include ${CJVM_JDK}/include/linux)
target_compile_definitions(jvm PRIVATE CJVM_JDK="${CJVM_JDK}")
# Java's arithmetic wraps and never fuses, and the heap is read through many types. The collector counts bits.
target_compile_options(jvm PRIVATE -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-math-errno -mpopcnt)
# libmd comes first, since libbsd has deprecated wrappers of the same names.
target_link_libraries(jvm PRIVATE PkgConfig::MD agent PkgConfig::FFI ${CMAKE_DL_LIBS})
target_link_options(jvm PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,-Bsymbolic)
if(NOT CJVM_SANITIZE)
  target_link_options(jvm PRIVATE -Wl,--no-undefined)
endif()
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/cjvm
                                     LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Clang cannot give a preserve_none handler the dynamic frame that AddressSanitizer prefers.
if(CJVM_SANITIZE MATCHES address)
  set(handlers ${sources})
  list(FILTER handlers INCLUDE REGEX "/interp/")
  set_source_files_properties(${handlers} PROPERTIES COMPILE_OPTIONS "-mllvm;-asan-stack-dynamic-alloca=0")
endif()
install(TARGETS jvm DESTINATION lib/cjvm COMPONENT vm)
