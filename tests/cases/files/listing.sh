#### ls -l lines up its columns
printf 12345 >a; seq 2000 >long; ln -s a link; touch -h -d '2020-01-02 03:04' a long link
ls -l; ls -ghS --time-style=long-iso; ls -nF --full-time link

#### ls sorts
touch -d 2001-01-01 v10.a; touch -d 2003-01-01 v9.c; touch -d 2002-01-01 V1.b; mkdir z; touch -d 2000-01-01 z
for option in -1 -t -tr -v -X --group-directories-first; do ls $option | xargs; done

#### ls fills columns by display width
touch 中文名字 alpha beta gamma delta epsilon 'with space'
ls -Cw 30; ls -xw 30; ls -mw 30; ls -Cw 40 --quoting-style=shell

#### ls heads each directory [stderr]
mkdir -p d/e; touch f d/.h d/e/g; ls d missing f; echo $?; ls -RA d; ls -d d/ .

#### ls quotes and colours on request
touch $'new\nline' "it's"; mkdir d; ls -b; ls -Q; ls -q; TERM=xterm ls -F --color=always

#### du counts a file once
mkdir d; seq 3000 >d/a; ln d/a d/b; printf x >c
du -b d/a d/b c; du -lch d/a d/b; du --inodes -s d; du --apparent-size -BK d/a; du --inodes --exclude=c

#### df describes the mount of a file
df -P . | head -1 | tr -s ' '; df --output=target /dev/null | tail -1 | grep -c ^/dev

#### tree draws and filters
mkdir -p src/lib empty; touch src/{a.c,b.h} src/lib/c.c .hidden; ln -s src link
tree; tree -aL 1 -F; tree -P '*.c' --prune --charset ascii src; tree -dfi --noreport; tree -J src

#### tree obeys .gitignore
mkdir -p build src; touch build/o src/{a.log,keep.log,m.c}; printf 'build/\n*.log\n!keep.log\n' >.gitignore
tree --gitignore
