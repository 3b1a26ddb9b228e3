<?xml version="1.0" encoding="UTF-8"?>
<!-- The full archive, which has the local Hive too. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>full</id>
  <formats><format>tar.gz</format></formats>
  <componentDescriptors><componentDescriptor>src/build/client-files.xml</componentDescriptor></componentDescriptors>
  <fileSets>
    <fileSet>
      <directory>${image}/local-hive</directory>
      <outputDirectory>local-hive</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
