#!/usr/bin/env bash
# The `hadoop` command for a folder of Apache's jars. It reads the variables that Apache's script reads, and ends
# as that does, which is what carrier.sh waits for.
home=$(cd "${0%/*}/.." && pwd)
while [ $# -gt 1 ]; do
  case $1 in
    --config)
      [ -d "$2" ] || { echo "ERROR: Cannot find configuration directory \"$2\"" >&2; exit 1; }
      HADOOP_CONF_DIR=$2; shift 2 ;;
    --loglevel) HADOOP_LOGLEVEL=$2; shift 2 ;;
    --debug) shift ;;
    *) break ;;
  esac
done
export HADOOP_CONF_DIR="${HADOOP_CONF_DIR:-$home/etc/hadoop}"
CLASSPATH="$HADOOP_CONF_DIR:$home/lib/*"
if [ -n "$HADOOP_CLASSPATH" ] && [ -n "$HADOOP_USER_CLASSPATH_FIRST" ]; then
  CLASSPATH="$HADOOP_CLASSPATH:$CLASSPATH"
elif [ -n "$HADOOP_CLASSPATH" ]; then
  CLASSPATH="$CLASSPATH:$HADOOP_CLASSPATH"
fi
export CLASSPATH

options="${HADOOP_OPTS:--Djava.net.preferIPv4Stack=true} $HADOOP_CLIENT_OPTS"
case $1 in
  jar)
    [ $# -gt 1 ] || { echo "Usage: hadoop jar <jar> [mainClass] args..."; exit 0; }
    main=org.apache.hadoop.util.RunJar; options="$options $HADOOP_JAR_OPTS" ;;
  fs) main=org.apache.hadoop.fs.FsShell ;;
  version) main=org.apache.hadoop.util.VersionInfo ;;
  classpath) echo "$CLASSPATH"; exit 0 ;;
  *.*) main=$1 ;;
  *) echo "Usage: hadoop [--config DIR] [--loglevel LEVEL] jar|fs|version|classpath|CLASSNAME ..." >&2; exit 1 ;;
esac
shift
JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java
set -f
# shellcheck disable=SC2086
exec "$JAVA" -Dhadoop.home.dir="$home" \
  -Dhadoop.root.logger="${HADOOP_ROOT_LOGGER:-${HADOOP_LOGLEVEL:-INFO},console}" $options "$main" "$@"
