# Makes $cwd, which may be relative to $base, and a private state directory for it.
CDPATH=
cd -- "$base" || exit 1
case $cwd in "~" | "~/"*) cwd=$HOME${cwd#"~"} ;; esac
mkdir -p -- "$cwd" && cd -- "$cwd" || exit 1
umask 077
name=$(printf %s "$PWD" | cksum)
for root in "$HOME/.sunaba" "/tmp/sunaba-$UID" ""; do
  [ -n "$root" ] || { echo "neither the home directory nor /tmp can be written" >&2; exit 1; }
  state=$root/${name// /-}
  mkdir -p "$state/calls" "$state/jobs" 2>/dev/null && [ -O "$root" ] && break
done
find "$state/calls" -type f -mtime +7 -delete 2>/dev/null
if stat -c %s / >/dev/null 2>&1; then format="-c '%f %s %Y %y'"; else format="-f '%Xp %z %m'"; fi
printf '\0%s' "$PWD" "$state" "$format" "$(command -v tar)"
