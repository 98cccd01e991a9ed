<?xml version="1.0"?>
<!-- One node, no authentication: for tests and benchmarks only. benchmarks/cluster/ fills in the @NAMES@. -->
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://127.0.0.1:19000</value></property>
  <property><name>hadoop.tmp.dir</name><value>@DATA@</value></property>
</configuration>
