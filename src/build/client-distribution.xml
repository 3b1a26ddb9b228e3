<?xml version="1.0" encoding="UTF-8"?>
<!-- The archive for a cluster's edge node. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>client</id>
  <formats><format>tar.gz</format></formats>
  <componentDescriptors><componentDescriptor>src/build/client-files.xml</componentDescriptor></componentDescriptors>
</assembly>
