#### each format goes there and back, with mode and time
for tool in gzip bzip2 xz; do
  seq 1000 > f; chmod 640 f; touch -d @86400 f
  $tool -9 f; ls; stat -c '%a %Y' f.*
  $tool -t f.* && $tool -d f.*; ls; stat -c '%a %Y' f; tail -n 1 f
done

#### zstd keeps its input unless told
seq 5 > f; zstd -q -19 f; ls; rm f; unzstd -q --rm f.zst; ls
zstd -q f -o out; zstdcat out f | wc -l; zstd -q f -o out; echo $?

#### members that follow each other are one stream
for tool in gzip bzip2 xz zstd; do { echo a | $tool; echo b | $tool -c; } | $tool -dc; done

#### gzip passes files over with status 2 [stderr]
echo a > a; mkdir d; gzip -k a
gzip a; echo $?
gzip d; echo $?
gunzip a; echo $?
gzip a.gz; echo $?
gzip nope a -f; echo $?; ls

#### damaged input fails and leaves nothing
seq 5000 > f
for tool in gzip:gz bzip2:bz2 xz:xz zstd:zst; do
  ${tool%:*} -c f | head -c 500 > cut.${tool#*:}; echo plain > plain.${tool#*:}
  ${tool%:*} -d cut.${tool#*:}; echo $?; ${tool%:*} -d plain.${tool#*:}; echo $?
done 2>/dev/null; ls

#### what follows a gzip stream
{ echo a | gzip; head -c 9 /dev/zero; } | zcat; echo $?
{ echo a | gzip; echo junk; } | zcat 2>/dev/null; echo $?

#### suffixes
echo a | gzip > t.tgz; gunzip t.tgz; echo b > b; gzip -S .x b; ls; gunzip -S .x b.x; gzip b; zcat b; zcat -f t.tar b.gz

#### recursion
mkdir -p d/e; touch d/a d/e/b; gzip -r d; find d -type f | sort; gunzip -r d; find d -type f | sort

#### the gzip header
echo a > name; touch -d @256 name; gzip -c name | head -c 15 | od -An -tx1; gzip -nc name | head -c 10 | od -An -tx1
seq 1000 | gzip > n.gz; gzip -l n.gz | awk '{ print $2, $4 }'

#### zgrep
printf 'one\ntwo\n' | gzip > a.gz; echo two > b
zgrep -n two a.gz b; zgrep -c -e one a.gz; zgrep -l one a.gz b; zgrep -h --max-count=1 o a.gz b; zgrep x a.gz; echo $?
zgrep two nope a.gz 2>/dev/null; echo $?; zgrep -iA1 ONE < a.gz
#### recorded names, totals and searches
mkdir -p d/e; printf 'one\ntwo\nthree\n' > f; echo x > d/x; echo y > d/e/y; touch -d '2024-01-02 03:04:05' f d/x d/e/y d/e d
gzip f; mv f.gz g.gz; gunzip -N g.gz; stat -c '%n %y' f
gzip -k f; gzip -l f.gz f.gz; xz -k f; bzip2 -k f
xzgrep two f.xz; bzgrep -c o f.bz2; zegrep 'ne|ee' f.gz; zgrep -1 one f.gz
