<?xml version="1.0"?>
<!-- Lets Delta Kernel, which opens a store by its address, reach the simulation's. -->
<configuration>
  <property>
    <name>fs.mem.impl</name>
    <value>restate.simulation.KernelFileSystem</value>
  </property>
  <property>
    <name>fs.mem.impl.disable.cache</name>
    <value>true</value>
  </property>
  <property>
    <name>io.delta.kernel.logStore.mem.impl</name>
    <value>io.delta.storage.LocalLogStore</value>
  </property>
</configuration>
