# The programs that the tools are tested on. They are compiled for Java 8, so that every JVM runs them.
find_program(TARGETS_JAVAC javac HINTS /usr/lib/jvm/java-17-openjdk-amd64/bin REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS targets/*.java)
set(classes ${CMAKE_BINARY_DIR}/tests/targets)
add_custom_command(OUTPUT targets.stamp
  COMMAND ${TARGETS_JAVAC} -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 --release 8 -encoding UTF-8 -g
          -d ${classes} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch targets.stamp
  DEPENDS ${sources})
add_custom_target(targets ALL DEPENDS targets.stamp)

add_executable(deny_ptrace deny_ptrace.c)
set_target_properties(deny_ptrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
