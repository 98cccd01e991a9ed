<?xml version="1.0"?>
<!-- Local mode: tasks run in the driver's JVM. Every tunable setting keeps Apache's default. -->
<configuration>
  <property><name>mapreduce.framework.name</name><value>local</value></property>
</configuration>
