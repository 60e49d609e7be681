pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *_test.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE agent PkgConfig::CMOCKA)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS unit)
endforeach()

# The collector runs without the layers above it.
file(GLOB collector_sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/vm/platform/*.c ${CMAKE_SOURCE_DIR}/vm/model/*.c
     ${CMAKE_SOURCE_DIR}/vm/safepoint/*.c ${CMAKE_SOURCE_DIR}/vm/gc/*.c)
target_sources(collector_test PRIVATE ${collector_sources})
target_compile_options(collector_test PRIVATE $<TARGET_PROPERTY:jvm,COMPILE_OPTIONS>)
target_compile_definitions(classfile_test PRIVATE CJVM_JDK="${CJVM_JDK}")
