<?xml version="1.0" encoding="UTF-8"?>
<!-- What both archives have. -->
<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <fileSets>
    <fileSet>
      <directory>${image}</directory>
      <outputDirectory/>
      <excludes><exclude>bin/restate</exclude><exclude>cache/**</exclude><exclude>local-hive/**</exclude></excludes>
    </fileSet>
    <fileSet>
      <directory>${image}/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <includes><include>restate</include></includes>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}</directory>
      <outputDirectory/>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>LICENSE</include>
        <include>docs/**</include>
        <include>examples/**</include>
        <include>restate.yaml</include>
        <include>sample-data/**</include>
      </includes>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>${project.build.directory}/restate.bash</source>
      <outputDirectory>share/bash-completion/completions</outputDirectory>
      <destName>restate</destName>
    </file>
  </files>
</component>
