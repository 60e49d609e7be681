cmake_minimum_required(VERSION 3.25)

# The interpreter needs guaranteed tail calls, which Debian 12's gcc lacks.
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  find_program(CMAKE_C_COMPILER NAMES clang-19 clang REQUIRED)
endif()
project(cjvm VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CJVM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(CJVM_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK 17 to build and test against")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

include_directories(${CMAKE_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE CJVM_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wundef -Wvla -Wimplicit-fallthrough -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections
                    -gdwarf-aranges) # without which libdw finds no source lines for native stacks
add_link_options(-Wl,--gc-sections -Wl,--as-needed)
if(CJVM_SANITIZE)
  add_compile_options(-fsanitize=${CJVM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CJVM_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(BSD REQUIRED IMPORTED_TARGET libbsd)

enable_testing()
add_subdirectory(agent)
add_subdirectory(tools)
add_subdirectory(vm)
add_subdirectory(tests)

# The layout is fixed, since cjava finds the VM in ../lib/cjvm. See docs/install.md.
install(FILES man/cjvm.7 DESTINATION share/man/man7 COMPONENT tools)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/cjvm COMPONENT tools)
install(DIRECTORY docs DESTINATION share/doc/cjvm COMPONENT tools)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME cjvm-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "The cjvm developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "a Java virtual machine in C, and native tools that look inside JVMs")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_VM_PACKAGE_NAME cjvm)
set(CPACK_DEBIAN_VM_DESCRIPTION "The VM and its launcher, cjava, for the class library of OpenJDK 17.")
set(CPACK_DEBIAN_VM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_VM_PACKAGE_DEPENDS openjdk-17-jre-headless)
set(CPACK_DEBIAN_VM_PACKAGE_RECOMMENDS "cjvm-tools, libdw1")
set(CPACK_DEBIAN_TOOLS_DESCRIPTION "The tools, for cjvm and HotSpot 8 to 25. They need no JDK.")
set(CPACK_DEBIAN_TOOLS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_STATIC_DESCRIPTION "Static copies of the tools in /usr/lib/cjvm/static, to copy into containers.")
include(CPack)
