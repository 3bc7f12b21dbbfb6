#### chmod reads symbolic and octal modes [stderr]
touch f; mkdir d
for mode in u+x go=u a-w,+t =r u+s,g+X 0 +644 g+s 755 00755 u+q; do chmod $mode f d; stat -c %A f d | xargs; done

#### chmod -w warns when the umask holds it back [stderr]
touch f; chmod 666 f; chmod -w f; echo $?; chmod -v 466 f; chmod -c 600 f

#### mkdir and rmdir with parents [stderr]
mkdir -pv a/b/c; mkdir a; mkdir -m 700 a/p; touch f; mkdir -p f/x; stat -c %a a/p; rmdir -pv a/b/c

#### touch takes dates, stamps and references [stderr]
touch -t 202002291200.30 a; touch -r a -d '+1 year' b; TZ=Asia/Shanghai touch -d '2020-01-01 08:00' c
touch -a -d @5 c; touch -c none; touch -d never d; touch no/dir; stat -c '%n %x %y' a b c; ls

#### stat formats [stderr]
printf abc >'a b'; ln -s 'a b' l; touch -d @1.123456789 'a b'
stat -c '%N|%6s|%-6s|%04a|%F|%U:%G|%u' 'a b' l; stat -L --printf '%.3Y\t%.Y %Y %%\n' l; stat none

#### truncate moves sizes [stderr]
for size in 1K +5 -30 %512 /1000 '<7' '>9' 1x; do truncate -s $size f; stat -c %s f; done

#### mktemp fills in its template [stderr]
mktemp -d | grep -c '^/tmp/tmp\.[[:alnum:]]\{10\}$'; stat -c %a "$(mktemp aXXX.txt)"; ls | sed 's/^a.../a___/'
mktemp XX; mktemp none/XXX

#### files cannot be given away [stderr]
touch f; chown -v user:user f; chgrp 1000 f; chown nobody-here f; chown user missing

#### paths are resolved [stderr]
mkdir -p a/b; ln -s a/b l; ln -s gone dangling
realpath l/.. dangling none/x; realpath -L l/..; realpath -sm l/x/../y; realpath --relative-to=l . a/b
readlink l a; readlink -e dangling; basename -s .c x/a.c .c; basename /; dirname a/b/ a /

#### shred, pathchk, mknod and chgrp --reference [stderr]
echo data > f; shred -v -n1 -z -s 3 f; od -c f; cp f ab; shred -uv -n0 ab; shred -s x f
pathchk f/x; pathchk -p 'a b' abcdefghijklmnop; pathchk -P x/-y ''; pathchk no/such; echo $?
mknod -m 640 p p; stat -c '%F %a' p; mknod q p 1; mknod q x 1 2; chgrp --reference=f p; echo $?

#### the C locale quotes plainly [stderr]
export LC_ALL=C; mkdir no/x; touch é; ls -b; ls -q; ls --quoting-style=clocale; env printf '%q\n' é; LC_ALL=C.UTF-8 mkdir no/é

#### LS_COLORS and dircolors [stderr]
mkdir d; touch f.x g; LS_COLORS='no=7:*.x=3\063' ls --color=always; LS_COLORS='lc=<:rc=>:ec=^E' ls --color=always -d d; LS_COLORS=zz=1 ls --color=always g
printf 'TERM x*\nDIR 1;2 # why\n.a:b 3\nTERM other\nEXEC 4\n' | TERM=xterm dircolors -b -; echo DIR | dircolors -c -; dir; ls --color=x 2> /dev/null; echo $?
