#!/bin/sh
# on HOST COMMAND...: runs a command on one of the bed's hosts, where `hadoop` and mradvisor use the bed.
# The bed's starter fills in the @NAMES@.
set -e
[ $# -gt 1 ] || { echo "Usage: $0 master|workerN COMMAND..." >&2; exit 2; }
top=$(cd "${0%/*}" && pwd)
group=@GROUPS@/@BED@-$1
[ ! -d "$group" ] || echo $$ > "$group/cgroup.procs"
export MRADVISOR_HADOOP="$top/bin/hadoop" PATH="$top/bin:$PATH"
exec nsenter --net="@NAMESPACES@/@BED@-$1" unshare --uts --mount \
  sh -ec 'mount --no-mtab --bind "$0" /etc/hosts; hostname "$1"; shift; exec "$@"' "$top/hosts" "$@"
