# Bash reads this file, as BASH_ENV, before each script on the way to Hadoop's JVM. It waits for the `exec "$JAVA" ...`
# that ends Apache's scripts, and adds our options there. So the site's files never see a variable that we changed.
# It must run on bash 3.2, and under whatever shell options those scripts set.

_mradvisor_exec() {
  unset -f exec
  local IFS=$' \t\n'
  case " $* " in
    *" org.apache.hadoop.util.RunJar "*) ;;
    *) exec "$@" ;;
  esac
  local _word _file _line _ours= _own=" ${JAVA_TOOL_OPTIONS-} ${JDK_JAVA_OPTIONS-} ${_JAVA_OPTIONS-}"
  for _word in "${@:2}"; do
    [ "$_word" = org.apache.hadoop.util.RunJar ] && break
    _own="$_own $_word"
  done
  for _word in $_own; do
    case $_word in
      @*) _file=${_word#@} ;;
      -XX:VMOptionsFile=* | -XX:Flags=*) _file=${_word#*=} ;;
      *) continue ;;
    esac
    if [ -f "$_file" ] && [ -r "$_file" ]; then _own="$_own $(<"$_file")"; fi
  done
  _own=${_own//[$'\t\r\n"']/ }
  # Each line holds options, a tab, and a pattern for those of the JVM's own options that rule them out.
  local _lines=$MRADVISOR_OPTIONS$'\n'
  while [ -n "$_lines" ]; do
    _line=${_lines%%$'\n'*} _lines=${_lines#*$'\n'}
    [[ "$_own " =~ ${_line#*$'\t'} ]] || _ours="$_ours ${_line%%$'\t'*}"
  done
  if [ -n "${MRADVISOR_BASH_ENV+set}" ]; then BASH_ENV=$MRADVISOR_BASH_ENV; else unset BASH_ENV; fi
  unset MRADVISOR_BASH_ENV MRADVISOR_OPTIONS
  # Ours go first, so that the JVM's own win.
  exec "$1" $_ours "${@:2}"
}

# `exec` is replaced for that one command only: as a function it could not redirect a script's own streams.
_mradvisor_arm() {
  case $BASH_COMMAND in
    'exec "$JAVA" '* | 'exec "${JAVA}" '*) shopt -qo posix || exec() { _mradvisor_exec "$@"; } ;;
  esac
}

if [ -n "${MRADVISOR_BASH_ENV-}" ]; then
  eval "_mradvisor_file=\"$MRADVISOR_BASH_ENV\""
  if [ -e "$_mradvisor_file" ]; then . "$_mradvisor_file"; fi
fi

if [ -n "${MRADVISOR_OPTIONS-}" ]; then
  set -o functrace
  trap 'case $BASH_COMMAND in exec*JAVA*) _mradvisor_arm; esac' DEBUG
fi
