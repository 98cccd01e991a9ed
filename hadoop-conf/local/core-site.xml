<?xml version="1.0"?>
<!-- Local mode: files are on the local disk. -->
<configuration>
  <property><name>fs.defaultFS</name><value>file:///</value></property>
</configuration>
