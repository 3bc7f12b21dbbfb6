#### env changes the environment [stderr]
env -i A=1 B=2 env -u A; env -i -S 'X="a b" printenv X'; mkdir d; env -C d pwd; env absent; echo $?; printenv NONE; echo $?

#### timeout signals a slow command [stderr]
timeout 0.05 sleep 5; echo $?; timeout 5 sh -c 'exit 3'; echo $?; timeout --preserve-status -s INT 0.05 sleep 5; echo $?
timeout x true; echo $?; timeout 1 absent; echo $?; sleep 1x

#### timeout ends a whole pipeline
timeout 0.1 sh -c 'sleep 30 | cat; echo survived' | cat

#### the user and the host [stderr]
whoami; id -u; id -gn; id user; groups user; hostname; uname -sn; id nobody-here; tty

#### wrappers pass the status on
for wrapper in nice 'nice -n 5' nohup 'stdbuf -oL' 'command time -qf %x'; do $wrapper sh -c 'exit 7' 2>&1; echo $?; done

#### which searches PATH
mkdir a b; touch a/tool b/tool; chmod +x ?/tool; which=$(command -v which); PATH=a:b $which -a tool; which absent; echo $?

#### processes are found and signalled
sleep 30 &
until pgrep -x sleep >/dev/null; do :; done
ps -o comm=,args= -p $! | tr -s ' '; [ "$(pgrep -f 'sleep 3[0]$')" = $! ] && echo found; ps aux | head -1
pkill -x sleep; wait $!; echo $?; pgrep -c sleep

#### pagers copy
echo one >a; less -R a | cat; echo two | more; more a | cat

#### uuidgen
uuidgen -s -n @dns -N example.com; uuidgen -m -n @url -N x
uuidgen | grep -cE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$'
#### facts, sessions and young jobs
getconf PAGE_SIZE; getconf nothing; echo $?; LC_ALL= LC_TIME=C locale; locale charmap; free | head -n 1
setsid -w sh -c 'exit 3'; echo $?
sleep 5 & sleep 0.2; pgrep -c sleep; pkill sleep; wait $!; echo $?

#### flock's lock lasts as long as what the command left running
mkfifo go
flock f sh -c '{ read x < go; } &'; flock -n f true; echo $?; echo > go
flock -o g sh -c '{ read x < go; } &'; flock -n g true; echo $?; echo > go

#### timeout passes signals on, and nice adds up
mkfifo ready; timeout 20 sh -c 'trap "echo got; exit 3" TERM; echo > ready; while :; do sleep .01; done' & read < ready; kill $!; wait $!; echo $?
timeout -s 0 .01 sleep .1; echo $?; nice -n 30 nice -n 1 nice; OMP_NUM_THREADS=3,2 nproc; env --ignore-signal=HUP env -v A=1 true 2>&1

#### the programs test and printf are stricter than the builtins
env test -l abc -eq 3 -a 2 -lt -l four; echo $?; env printf '%#d' 1; echo $?; env printf '%d\n' "'"; echo $?; POSIXLY_CORRECT=1 env echo -e 'a\tb'
