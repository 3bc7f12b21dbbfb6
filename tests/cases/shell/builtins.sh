#### echo
echo -n a; echo -e 'b\tc\0101\x41\u00e9\q'; echo -E '\n'; echo -ne 'x\cy'; echo -- -n; echo -z; echo -
#### printf [stderr]
printf '%s-%s\n' a b c; printf '%5s|%-5s|%.2s|%*d|%c|%%\n' a b xyz 3 1 hello; printf '%d %i %o %x %X %u %+d %05d\n' 0x10 010 8 255 255 -1 1 -2
printf '%.2f %e %g\n' 2.675 1234.5 0.0001; printf '%d %d\n' "'A" '"é'; printf '%b|%q|%q|%q\n' 'a\tb' 'a b' '' $'\n'; printf -v v '%03d' 7; printf -v 'a[1]' x; echo $v ${a[1]}
printf '%(%F %T)T\n' 86400; printf '%d\n' x 1x 09; printf '%y'; printf '%'; printf; printf -- '-%s\n' a; printf '\101\x41\n'; printf '%b' 'a\cb' c
#### programs that are also builtins [stderr]
env echo -e 'a\101'; env printf '%s %q\n' a 'b c'; env printf '%d\n' x 1x; env printf 'a\cb'; env printf 'x\n' extra; env printf '%z'; env printf
env test 99999999999999999999 -gt 1; echo $?; env test a -eq 1; env [ a; echo $?; mkdir d; ln -s d l; cd l; env pwd; env pwd -L; env true; env false
#### read [stderr]
r() { local in=$1; shift; a= b= c=; printf "$in" | { read "$@"; echo "$? [$a][$b][$c][$REPLY]"; }; }
r ' x  y z  w \n' a b c; r ' x \n'; r 'x' a; r 'x\\ y z\\\nw\n' a b; r 'x\\ y\n' -r a b; r 'x,y' -d , a; r 'x\0y' -d '' a; r 'héllo' -n 2 a; r 'a\nb c' -N 4 a b; r 'a\nb' -n 3 a
IFS=: r 'x::y:\n' a b c; IFS=: r 'x:y:\n' a b; IFS=: r 'x:y::\n' a b; IFS= r ' x \n' a; IFS=', ' r 'x , y,,z\n' a b c
IFS=, read -ra f <<<'1,,3,'; declare -p f; sleep 0.5 | { read -t 0.02 x; echo $?; }; read -t 0 <<<x; echo $?; read 1x <<<a; read -u 9; read -n x
printf '1\n2\n3\n' | { read x; cat; }
#### mapfile
printf 'a\nb\nc\nd' >f; mapfile <f; declare -p MAPFILE; mapfile -t -s 1 -n 2 x <f; readarray -t -O 5 x <f; declare -p x
mapfile -d '' z < <(printf 'p\0q\0'); declare -p z; mapfile -t -c 2 -C 'echo at' y <f
#### getopts [stderr]
t() { local OPTIND o spec=$1; shift; while getopts "$spec" o; do echo "$o ${OPTARG-none} $OPTIND"; done; shift $((OPTIND-1)); echo "rest $*"; }
t ab:c -a -b x -cbz -- -a; t ab: -x -b; t :ab: -x -b; t a file -a
#### directories [stderr]
mkdir -p a/b c; ln -s a/b l; cd l; pwd; pwd -P; cd ..; pwd; cd -P l; cd -; cd none; cd a c; CDPATH=$PWD/a cd b; cd; echo $OLDPWD
pushd a; pushd ../c; dirs -v; pushd; pushd +2; echo ~1 ${DIRSTACK[2]}; popd; popd +1; popd; dirs -l
#### names [stderr]
PATH=/usr/bin; f() { :; }; type -t f cd if cat nope; type cd if cat nope; command -v f cd cat nope; command -V cd; type -P echo; type -a echo
cd() { echo own; }; cd; builtin cd /; command cd /tmp; pwd; builtin nope; hash; cat </dev/null; hash; hash -t cat; hash -r; enable -n echo; type -t echo
#### set and shopt [stderr]
set -- a b c; shift; echo $@; shift 5; echo $?; set -eu x; echo $- $1; set +eu --; echo $#; set -o nope; set -q; set -o | grep errexit; set +o | grep -c .
shopt -s nullglob; shopt nullglob dotglob; shopt -p nullglob; shopt -q dotglob; echo $?; shopt -s nope; shopt -po xtrace
#### umask and ulimit [stderr]
umask; umask 027; umask -S; touch f; stat -c %a f; umask g+w,o=r; umask -p; umask 8; umask u=q; ulimit -n 64; ulimit -n; ulimit -n 65; ulimit -f
#### compgen
ab=1 ac=2; af() { :; }; touch ax; mkdir ad; compgen -v a; compgen -A function; compgen -W 'one two three' t; compgen -d; compgen -f a | sort; compgen -b ec; compgen -W a b; echo $?
#### help
help -s cd; help nope 2>/dev/null; echo $?; cd --help | head -1
#### getopts inside a function called by a getopts loop
f() { local OPTIND=1 o; getopts ab o -ab; }; while getopts xy o -xy; do echo $o; f; done
