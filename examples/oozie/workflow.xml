<?xml version="1.0" encoding="UTF-8"?>
<!--
  Runs "restate load". Put restate.yaml and restate-0.3.0-client.tar.gz beside this file. The action may
  run on any node, so state must be on HDFS or S3, and javaHome must name Java 17 or later on every node.
  Without Kerberos, take out the credentials and the cred attribute.
-->
<workflow-app xmlns="uri:oozie:workflow:1.0" name="restate-load">
  <credentials>
    <credential name="hive" type="hive2">
      <property><name>hive2.jdbc.url</name><value>${hiveUrl}</value></property>
      <property><name>hive2.server.principal</name><value>${hivePrincipal}</value></property>
    </credential>
  </credentials>

  <start to="load"/>

  <!-- Oozie does not retry a shell command that fails. The next hour's load finishes its work. -->
  <action name="load" cred="hive">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <resource-manager>${resourceManager}</resource-manager>
      <name-node>${nameNode}</name-node>
      <!-- The container holds Oozie's own JVM and restate's. -->
      <launcher>
        <memory.mb>4096</memory.mb>
      </launcher>
      <configuration>
        <!-- Otherwise $HADOOP_CONF_DIR has the node manager's settings, which do not suit a client. -->
        <property><name>oozie.action.shell.setup.hadoop.conf.dir</name><value>true</value></property>
      </configuration>
      <exec>sh</exec>
      <argument>restate/restate-0.3.0/bin/restate</argument>
      <argument>load</argument>
      <argument>--lock-wait</argument>
      <argument>10m</argument>
      <env-var>JAVA_HOME=${javaHome}</env-var>
      <env-var>RESTATE_URL=${hiveUrl};auth=delegationToken</env-var>
      <env-var>RESTATE_CACHE=none</env-var>
      <env-var>RESTATE_OPTS=-Xmx2g</env-var>
      <!-- Without Kerberos the shell runs as yarn, and HDFS would take it for that user. -->
      <env-var>HADOOP_USER_NAME=${wf:user()}</env-var>
      <file>restate.yaml</file>
      <archive>restate-0.3.0-client.tar.gz#restate</archive>
    </shell>
    <ok to="end"/>
    <error to="failed"/>
  </action>

  <kill name="failed">
    <message>restate load failed: ${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>
  <end name="end"/>
</workflow-app>
