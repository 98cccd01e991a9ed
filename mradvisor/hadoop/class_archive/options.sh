#!/bin/bash
# Runs as a container starts, and prints the options with which its JVM takes Hadoop's classes from an archive beside
# this file: "master" or "task", by the argument. With none, it prints the description of this machine's Java and jars.
# A JVM takes an archive only if its jars begin the class path. They are put there only if the worker's description is
# the gateway's, and none of the folders that they would pass has anything that they would hide.
shopt -s nullglob dotglob
export LC_ALL=C
here=${0%/*} jars=() folders=()

IFS=: read -r -a entries <<< "$CLASSPATH"
for entry in "${entries[@]}"; do
  case $entry in
    job.jar/*) break ;;  # The job's own code follows, and stays behind Hadoop's.
    \* | */\*) jars+=("${entry%\*}"*.{jar,JAR}) ;;
    *) if [ -f "$entry" ]; then jars+=("$entry"); else folders+=("${entry:-.}"); fi ;;
  esac
done
description=$(cat "$JAVA_HOME/release" && stat -L -c '%s %Y %n' -- "${jars[@]}") || description=

if [ $# -eq 0 ]; then
  echo "$description"
elif [ "$description" != "$(< "$here/description")" ]; then
  echo "mradvisor: this worker's Java or jars are not the gateway's, so the class-data archive is not used" >&2
  echo -Dmradvisor.class.archive=false
else
  for folder in "${folders[@]}"; do
    while IFS= read -r name; do
      [ ! -e "$folder/$name" ] || exit 0
    done < "$here/names"
  done
  # The container's command is read by a second shell, which fills in the variable.
  echo "-Dmradvisor.class.archive=true -XX:SharedArchiveFile=$here/$1.jsa -cp $(< "$here/jars"):\"\$CLASSPATH\""
fi
