add_executable(cjava main.c sanitizer.c)
target_compile_definitions(cjava PRIVATE CJVM_JDK="${CJVM_JDK}")
target_link_libraries(cjava PRIVATE agent ${CMAKE_DL_LIBS})
