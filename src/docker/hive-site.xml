<?xml version="1.0" encoding="UTF-8"?>
<!--
  This takes the place of the image's own file. The system property restate.data names a folder that
  is mounted at the same path as on the host.
-->
<configuration>
  <!-- What the image sets, for Tez inside the server's own JVM. -->
  <property><name>hive.server2.enable.doAs</name><value>false</value></property>
  <property><name>hive.execution.engine</name><value>tez</value></property>
  <property><name>tez.local.mode</name><value>true</value></property>
  <property><name>tez.runtime.optimize.local.fetch</name><value>true</value></property>
  <property><name>hive.tez.exec.inplace.progress</name><value>false</value></property>
  <property><name>hive.exec.submit.local.task.via.child</name><value>false</value></property>
  <property><name>mapreduce.framework.name</name><value>local</value></property>
  <property><name>hive.metastore.event.db.notification.api.auth</name><value>false</value></property>

  <!-- The tables outlive the container. Without the odd names, Hive reads nothing below a hidden folder. -->
  <property><name>javax.jdo.option.ConnectionURL</name><value>jdbc:derby:${restate.data}/metastore;create=true</value></property>
  <property><name>hive.metastore.warehouse.dir</name><value>file:${restate.data}/warehouse/managed_not_tmp_space.db</value></property>
  <property><name>hive.metastore.warehouse.external.dir</name><value>file:${restate.data}/warehouse/external_not_tmp_space.db</value></property>
  <property><name>hive.exec.scratchdir</name><value>${restate.data}/scratch/shared</value></property>
  <property><name>hive.user.install.directory</name><value>${restate.data}/scratch/user</value></property>

  <!-- Transactions, for the acid layout, and locks. -->
  <property><name>hive.support.concurrency</name><value>true</value></property>
  <property><name>hive.txn.manager</name><value>org.apache.hadoop.hive.ql.lockmgr.DbTxnManager</value></property>
  <property><name>hive.lock.sleep.between.retries</name><value>2s</value></property>
  <property><name>hive.locks.max.partitions</name><value>100</value></property>

  <!-- Derby's stack overflows on long statements. -->
  <property><name>hive.metastore.direct.sql.batch.size</name><value>1000</value></property>
  <property><name>hive.direct.sql.max.query.length</name><value>4</value></property>

  <!-- Fewer tasks, less waiting, and no ports but the one. -->
  <property><name>tez.grouping.min-size</name><value>1073741824</value></property>
  <property><name>tez.dag.status.pollinterval-ms</name><value>20</value></property>
  <property><name>hive.tez.dag.status.check.interval</name><value>20ms</value></property>
  <property><name>tez.am.sleep.time.before.exit.millis</name><value>0</value></property>
  <property><name>tez.local.mode.without.network</name><value>true</value></property>
  <property><name>hive.server2.webui.port</name><value>0</value></property>
  <property><name>hive.query.results.cache.enabled</name><value>false</value></property>
</configuration>
