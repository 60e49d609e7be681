<project default="compile">
  <target name="compile">
    <copy todir="classes"><fileset dir="src/main/resources"/></copy>
    <javac srcdir="src/main/java" destdir="classes" includeantruntime="false" debug="true"/>
    <checksum algorithm="SHA-256"><fileset dir="classes"/></checksum>
  </target>
</project>
