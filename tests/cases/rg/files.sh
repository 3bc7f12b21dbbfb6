#### globs
mkdir -p src/deep test; touch a.js b.TS .c.js src/d.ts src/deep/e.js test/f.js
for glob in '*.js' '*.{js,ts}' '!test' 'src/*' 'src/**' '**/deep/*' '/*.js' '!src/' '[a-d].*' 'src/[^/]*'; do
  echo "$glob:" $(rg --files --sort path -g "$glob")
done
rg --files --sort path --iglob '*.ts'; rg --files --sort path -g '*.js' -g '!**/deep/**' src test
#### types
touch a.py b.rs c.foo Makefile
rg --files -tpy; rg --files --sort path -Tpy; rg --files --sort path -tall
rg --files --sort path --type-add 'x:*.foo' --type-add x:include:make -tx; rg --type-list | grep '^py'
#### ignore files
mkdir -p repo/{build,src/gen,inner}; cd repo
touch a.log keep.log top build/x src/{top,b.log,c.tmp,d.bak,gen/y} inner/e.log .hidden
printf '*.log\n!keep.log\n/top\nbuild/\nsrc/gen\n' > .gitignore; echo '*.tmp' > .ignore; echo '!b.log' > src/.rgignore
list() { echo "$*:" $(rg --files --sort path "$@"); }
list; list --no-require-git
mkdir -p .git/info inner/.git; echo '*.bak' > .git/info/exclude; echo 'keep*' > ../extra
for options in '' -u -uu --hidden --no-ignore-vcs --no-ignore-dot --no-ignore-exclude '-g *.log' build a.log \
  '-u --ignore-file ../extra'; do list $options; done
cd src; list; list --no-ignore-parent; list ..
#### links, depth, size and order
mkdir -p d/e; echo x > a; seq 1000 > d/b; echo x > d/e/c; ln -s d/e link
touch -d 2020-01-01 d/b; touch -d 2021-01-01 a
for options in -L '-d 1' '--max-depth 2' '--max-filesize 1K' '--sortr path' '--sort modified' link ./d d/; do
  echo "$options:" $(rg --files --sort path $options)
done
ln -s .. d/up; rg --files -L --sort path d/e d > /dev/null; echo $?
#### the output file is not searched
echo foo > a; echo foo > out; rg foo >> out; cat out
#### nothing to search
rg foo; echo $?; rg foo .; echo $?; rg --files; echo $?
