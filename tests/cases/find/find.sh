#### operators bind as they should
mkdir -p src/skip; touch src/{a.c,b.h} src/skip/c.c
find . -name '*.c' -o -name '*.h' -print | sort; find . -name skip -prune -o -type f -print | sort
find src/ -mindepth 1 -maxdepth 1 ! \( -name 'a*' -o -type d \); find src/skip -depth

#### sizes are rounded up
: >empty; printf x >one; head -c 1025 /dev/zero >more
for size in -1k 1k +1k 1025c -1M 3; do find . -type f -size $size | sort | xargs; done

#### days are rounded down
for hours in 1 25 49; do touch -d "$hours hours ago" h$hours; done
for test in '-mtime 0' '-mtime 1' '-mtime +1' '-mtime -2' '-mmin +90' '-newer h25' '-newermt yesterday'; do
  find . -type f $test | sort | xargs
done

#### permissions and patterns
touch a1 B22; chmod 750 a1
find . -type f -perm /111; find . -type f -perm -o+r; find . -iname 'b*'; find . -regextype posix-extended -regex '.*[0-9]{2}'

#### printf directives
mkdir d; printf abc >d/f; ln -s f d/l; touch -d '2020-01-02 03:04:05' d/f
find d -type f -printf '%p|%f|%h|%P|%d|%5s|%-4m|%M|%u|%T+|%T@|%TY\n'; find d -type l -printf '%y%Y %l\101\n'

#### exec runs once or for each [stderr]
mkdir d; touch d/a d/b
find d -type f -exec sh -c 'echo $#' sh {} +; find d -name a -execdir echo {}.x \;
find d -name a -exec false \; ; echo $?; find d -name a -exec false {} +; echo $?; find d -name a -exec absent {} \;

#### delete works from the bottom and quit stops
mkdir -p d/e/f keep; touch keep/x; find . -type d -empty -delete; ls; find . -type f -print -quit

#### loops and unreadable directories are reported [stderr]
mkdir d locked; ln -s .. d/up; ln -s none d/broken; chmod 0 locked
find locked missing; echo $?; find d -xtype l; rmdir locked; find -L . -name x

#### mistakes are named [stderr]
touch a.c b.c
find . -name *.c; find . -name; find . -bad; find . -type q; find . -exec ls; find . \( -true; find . -o -true; find . -size 1x

#### an old directory is deleted with its old contents
mkdir -p old/sub; touch -d 2001-01-01 old/sub/f old/sub old; touch new; find . -mindepth 1 -mtime +5 -delete; ls
