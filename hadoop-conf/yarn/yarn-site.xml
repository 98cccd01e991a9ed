<?xml version="1.0"?>
<!-- One NodeManager, every port that has a setting on loopback. -->
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>8192</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>512</value></property>
  <property><name>yarn.application.classpath</name><value>@HOME@/lib/*</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>@DATA@/containers</value></property>
  <!-- Otherwise limits are left to cgroups, which are not set up, and no container is ever killed for its memory. -->
  <property><name>yarn.nodemanager.resource.memory.enforced</name><value>false</value></property>
  <!-- An untuned task on Java 17 reserves more than the default 2.1 times its container. -->
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <!-- A shared disk is often over the default 90% full. -->
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>99.5</value></property>
</configuration>
