<?xml version="1.0"?>
<!-- Jobs run on YARN. Every tunable setting keeps Apache's default. -->
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>@HOME@/lib/*</value></property>
  <property><name>mapreduce.jobhistory.address</name><value>127.0.0.1:10020</value></property>
  <property><name>mapreduce.jobhistory.webapp.address</name><value>127.0.0.1:19888</value></property>
  <property><name>mapreduce.jobhistory.admin.address</name><value>127.0.0.1:10033</value></property>
</configuration>
