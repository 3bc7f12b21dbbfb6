#### fields
printf '%s\n' 'foo foo' bar '  baz foo' > a; echo foo > b
for options in -n -I --column --vimgrep --heading -p -b -ob -c --count-matches -l --trim '-M 8' \
  '-M 5 --max-columns-preview' '--field-match-separator \t' -m=1; do
  echo "$options"; rg --sort path $options foo
done
rg -H foo b; rg --sort path -0l foo | tr '\0' @; rg --files-without-match bar; rg --sort path -c --include-zero bar
#### context
seq 20 > a; seq 3 > b
rg --sort path -n -C1 '^(2|5|12)$'; rg -A1 -C2 '^9' a; rg -n -m1 -A2 '^1[02]' a; rg --passthru -n 2 b
rg -A1 --context-separator == 5 a; rg --stop-on-nonmatch '^1.' a
#### replacement
echo 'John Smith, Jane Roe' > f
rg '(\w+) (?<last>\w+)' -r '$last ${1}x $1x $$' f; rg -o 'J(\w+)' -r '$1' f; rg -r '' ' ' f; rg -r - 'x*' f
#### across blocks
seq 60000 > f
rg -nb -B2 -A1 '^(12774|12775|59999)$' f; rg -vc 7 f; cat f | rg -n -B20000 '^45000$' | cksum
#### binary files
printf 'foo\n\0foo\n' > bin; { echo foo; seq 30000; printf '\0foo\n'; } > late
rg foo; rg foo bin; rg --sort path --binary foo; rg -ac foo bin; rg -l foo; cat bin | rg foo
#### standard input
echo 'foo file' > f
echo 'foo pipe' | rg foo; rg -H foo < f; rg foo < /dev/null; echo foo | rg --sort path foo - f; : | rg foo; echo $?
#### JSON and totals
printf 'a "b"\nc\n\xff b\n' > f
rg --json -A1 b f | sed -E 's/"(nanos|human)":[^,}]*//g'; rg --stats b f | grep -av seconds
#### configuration file
printf '# comment\n--smart-case\n-n\n' > config; echo FOO > f
export RIPGREP_CONFIG_PATH=config
rg foo f; rg --no-config foo f; echo $?
