# Ends the processes of the call $id: its process group $root, and those that left the group but carry its mark.
find_marked() {
  marked=$(exec grep -ls "SUNABA_CALL=$id" /proc/[0-9]*/environ)
  marked=${marked//[!0-9$'\n']/}
}
sweep() {
  local round marked pid
  [ -z "$root" ] || kill -KILL -- "-$root"
  for round in 1 2 3 4 5 6 7 8; do
    find_marked
    [ -n "$marked" ] || break
    for pid in $marked; do kill -KILL -- "-$pid" "$pid"; done
  done
}

# Runs the function `call` for at most $limit seconds, if set. Whoever creates the file $claim first wins: that is how
# a stop that overtakes the start prevents it. Run this in a subshell.
supervise() {
  local self=${BASHPID:-$(exec sh -c 'echo $PPID')} root= timer= verdict= code marked pid
  exec 7>&2 2>/dev/null
  # Only the first signal counts: `stop` repeats its own faster than a busy machine sweeps.
  halt() { trap '' TERM HUP ALRM; verdict=$1; sweep; }
  trap 'halt 130' TERM HUP
  trap 'halt 124' ALRM
  (set -C; echo "$self" >"$claim") || { [ -e "$claim" ] && return 130; echo "sunaba: cannot write $claim" >&7; return 126; }
  set -m
  (export SUNABA_CALL=$id; call) 2>&7 7>&- &
  root=$!
  if [ -n "$limit" ]; then
    (sleep "$limit"; kill -ALRM "$self") >/dev/null 7>&- &
    timer=$!
  fi
  set +m
  [ -z "$verdict" ] || sweep
  wait "$root"
  code=$?
  kill -KILL -- "-$root" ${timer:+"-$timer"}
  # A daemon may stay, unless it holds the call's output open.
  find_marked
  for pid in $marked; do
    if [ "/proc/$pid/fd/1" -ef "/proc/$self/fd/1" ] || [ "/proc/$pid/fd/2" -ef "/proc/$self/fd/7" ]; then kill -KILL "$pid"; fi
  done
  [ "$verdict" != 124 ] || echo "sunaba: timeout: stopped after the time limit of $limit s" >&7
  return "${verdict:-$code}"
}

# Stops the call from outside, and fails if it will not end.
stop() {
  local root= pid round
  exec 2>/dev/null
  (set -C; echo stopped >"$claim") && return 0
  for ((round = 0; round < 400; round++)); do
    [ -e "$claim" ] || break
    if read -r pid <"$claim"; then kill -TERM "$pid" && ! grep -qs '^State:.Z' "/proc/$pid/status" || break; fi
    sleep 0.05
  done
  sweep
  [ "$round" -lt 400 ]
}
