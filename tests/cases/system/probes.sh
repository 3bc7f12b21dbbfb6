#### GNU tools name their package and version
for tool in sed grep find xargs diff tar date sort stat make patch; do $tool --version | head -1; done
for tool in sed date grep; do $tool --help | grep -q GNU && echo $tool; done
#### /proc describes the reader
[ "$(grep -c ^processor /proc/cpuinfo)" -ge 1 ] && awk '/^Mem(Total|Available):/ { print $1, ($2 > 0), $3 }' /proc/meminfo
cat /proc/self/comm /proc/sys/kernel/{hostname,ostype}; head -1 /proc/self/status; cat /proc/self/cmdline | tr '\0' ,
echo in | cat /proc/self/fd/0
sleep 5 & until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done; kill $!; wait; [ -d /proc/$! ] || echo gone
grep -cE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$' /proc/sys/kernel/random/uuid
uptime | grep -c 'up .*load average'; uptime -p | cut -c1-3
#### cal
cal 2 2024; cal 9 1752; cal -3 1 2000; cal -3 feb 1900; cal -A 4 2 2024; cal 2025; cal 13 2024 2>&1; echo $?
#### getent
getent passwd user 0; getent group 1000; getent passwd nobody; echo $?
#### killall
sleep 30 & until [ "$(pgrep -x sleep)" = $! ]; do :; done; killall -s KILL sleep; wait $! 2>/dev/null; echo $?
killall sleep 2>&1; echo $?
#### openssl digests
echo one > a
for hash in md5 sha1 sha256 sha512 blake2b512; do openssl dgst -$hash a; done
openssl sha256 < a; openssl dgst -r a; openssl md5 -c a; openssl dgst -sha1 -hmac key a; openssl dgst -hmac '' -r < a
openssl dgst -sha384 -mac HMAC -macopt hexkey:00ff -binary a | openssl base64 -A
#### openssl base64 and rand
seq 40 | openssl base64 | tee text; openssl enc -base64 -d -in text -out back; tail -1 back
openssl rand -hex 5 | wc -c; openssl rand -base64 60 | wc; openssl rand 100000 | wc -c
