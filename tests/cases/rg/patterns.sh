#### Rust syntax
printf '%s\n' 'fn main() {' '价格 42 元' 'a.b' 'ÉCOLE' 'x_1 ٣' > f
rg '\bfn\s+\w+\(' f; rg -o '\p{Han}+' f; rg -o '\d+' f; rg -o '[\w&&[^\d]]{5}' f; rg '(?i)école' f
rg -o '(?-u:\d)' f; rg -o '[[:upper:]]+' f; rg '\Aa.b\z' f; rg -o '\<m.*?\>' f
#### case, words, lines and fixed strings
printf '%s\n' foo Foo foobar 'a -foo- b' 'f.o' > f
for options in -i -S '-i -s' -w -x '-x -w' -v; do echo "$options"; rg $options foo f; done
rg -S Foo f; rg -S '\Woo|\Afoo$' f; rg -F f.o f; rg -w -e -foo- f
#### several patterns
printf '%s\n' one two three > f
printf 'one\r\nthree\n' > patterns
: > none
rg -e one -e two f; rg -f patterns f; echo tw | rg -f - f; rg -f none f; echo $?; rg -v -f none f
#### Perl syntax
printf '%s\n' 'price: 42' 'abab' 'é1' > f
rg -oP '(?<=: )\d+' f; rg -P '(ab)\1' -r '<$1>' f; rg -oP 'price: \K.*' f; rg -oP '^\w\d' f
rg --engine auto 'a(?=b)' f; rg -UP '42$\n^ab' f; rg '(?=a)' f; echo $?
#### matches across lines
printf '%s\n' 'a {' '  b' '}' c 'd {' '}' > f
rg -Un '\{[^}]*\}' f; rg -Uo --multiline-dotall 'a.*?b' f; rg -Uc '\{\n' f; rg -Uv '\{\n.*b' f
rg -U '\{\s+(\w)\s+\}' -r '[$1]' f; rg 'a\nb' f; echo $?
#### encodings and line endings
printf '\xff\xfeh\0i\0\n\0' > utf16; printf '\xef\xbb\xbfhi\r\n' > marked; printf '\xd6\xd0\xce\xc4\n' > gbk
rg '^hi' utf16; rg -b '^hi' marked; rg -E none -c '^hi' marked; rg -E gbk 中 gbk
rg -c 'hi$' marked; rg --crlf -c 'hi$' marked; printf 'a\nb\0c\0' | rg --null-data b | tr '\0' @
#### errors [stderr]
echo a > f
rg 'a(' f; echo $?; rg; echo $?; rg -m x a f; rg -t nope a; rg -g '{a' a; rg a missing; echo $?
rg a missing f; echo $?; rg -q a missing f; echo $?; rg --no-messages a missing; echo $?; rg b f; echo $?
#### flags are not abbreviated
echo a > f
rg --include a f; echo $?; rg --count a f; rg --files; rg -e --incl f; echo $?
#### a NUL needs -a
printf 'a\0b\n' > f
rg -c '\x00' f; echo $?; rg -ac '\x00' f; printf 'a\0a\0' | rg -c a
