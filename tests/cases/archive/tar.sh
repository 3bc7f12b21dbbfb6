#### the bytes are GNU's
mkdir -p d/e; echo hi > d/a; ln d/a d/hard; ln -s a d/soft; mkfifo d/pipe; seq 500 > "d/e/$(printf 'long%.0s' {1..40})"
tar --sort=name --mtime=@1000 -cf - d | md5sum
tar --sort=name --mtime=2020-01-02 --owner=0 --group=0 --numeric-owner -cf - d | tee t | md5sum; tar tvf t

#### there and back in each format
mkdir -p d/e; echo 砂 > 'd/e/a b'; chmod 750 d/e; ln -s e d/l; touch -d @5000 d/e/* d/e
for flag in -z -j -J --zstd -a; do
  tar $flag -cf t.txz d; mkdir out; tar xf t.txz -C out; stat -c '%n %a %Y' out/d/e out/d/e/*; cat out/d/l/*; rm -r out
done; tar tvf t.txz d/e

#### picking members
mkdir -p p/src/lib p/.git; touch p/{a.log,src/m.c,src/lib/l.c,src/x.log,.git/HEAD}
tar --sort=name --exclude='*.log' --exclude-vcs -cvf t p
tar tf t p/src/lib; tar tf t --wildcards '*/m.c'; tar tf t nope 2>/dev/null; echo $?
tar xvf t --strip-components=2; ls . lib; tar tf t --exclude=lib

#### names from lists and directories
mkdir a b; echo 1 > a/x; echo 2 > b/y; tar cf t -C a x -C ../b .; tar tf t; tar xOf t
printf 'a/x\0b/y\0' | tar cf - --null -T - | tar tf -
tar cf - --transform 's,^a,z,' a | tar tf -; tar cf - --no-recursion a | tar tf -

#### appending and updating
echo 1 > a; echo 2 > b; touch -d @10 a b; tar rf t a; tar rf t b; touch -d @20 b; tar uvf t a b; tar tf t; wc -c < t
tar cf u --remove-files a b; ls

#### files that exist
echo old > a; tar cf t a; echo new > a
tar xkf t 2>/dev/null; echo $?; tar xf t --skip-old-files; cat a; tar xf t; cat a

#### failures [stderr]
echo a > a; tar cf t a nope; echo $?; tar tf t; tar cf t /home/workspace/a; tar tf t; tar tf t x; echo $?

#### damaged archives
seq 9000 > a; tar cf t a
{ head -c 5000 t | tar xf -; echo $?; tar tf a; echo $?; tar xzf t; echo $?; tar tf nope; echo $?; tar cf x; echo $?; } 2>/dev/null
#### delete, concatenate and compare
mkdir -p d/e; printf 'one\ntwo\nthree\n' > f; echo x > d/x; echo y > d/e/y; touch -d '2024-01-02 03:04:05' f d/x d/e/y d/e d
tar cf a.tar f d/x; tar --delete -f a.tar f; tar tf a.tar; tar --delete -f a.tar nope; echo $?
tar cf b.tar d/e/y; tar Af a.tar b.tar; tar tf a.tar
tar df a.tar; echo $?
echo z > d/x; touch -r f d/x; echo longer > d/e/y; chmod 600 d/e/y; tar df a.tar; echo $?
cat a.tar b.tar | tar ti
#### other programs at both ends
mkdir -p d/e; printf 'one\ntwo\nthree\n' > f; echo x > d/x; echo y > d/e/y; touch -d '2024-01-02 03:04:05' f d/x d/e/y d/e d
tar -I 'gzip -9' -cf a.tgz f; tar tzf a.tgz; tar --use-compress-program=gzip -xOf a.tgz
tar -I false -cf b f; echo $?
tar xf a.tgz --to-command='echo $TAR_FILENAME $TAR_SIZE; wc -l'
#### long names in each format
n=$(printf 'a%.0s' {1..60}); mkdir -p $n/$n; touch $n/$n/$n $n$n
for format in ustar pax gnu; do tar -H $format -cf t $n; tar tf t; done
tar -H ustar -cf t $n$n; echo $?
#### what is recorded, and where it is unpacked
mkdir -p d/e; printf 'one\ntwo\nthree\n' > f; echo x > d/x; echo y > d/e/y; touch -d '2024-01-02 03:04:05' f d/x d/e/y d/e d
tar cf - --owner=0 --group=0 --mtime=@0 --mode=go-r f | md5sum
tar cf - --mtime=2030-01-01 --clamp-mtime f | tar tv --full-time
tar cf - -b1 f | wc -c; tar cP $PWD/f | tar tP
touch new new~; tar c --newer-mtime=2025-01-01 --exclude-backups f new new~ | tar t
tar cf pack.tar f; tar xf pack.tar --one-top-level; ls pack
echo mine > f; tar xf pack.tar --keep-newer-files; cat f
tar tf pack.tar --transform s/f/g/ --show-transformed-names
#### an unreadable file with two names [stderr]
echo x >h1; ln h1 h2; chmod 0 h1; tar -cf h.tar h1 h2; echo $?; tar -tf h.tar

#### a file that is met again is stored as a link [stderr]
echo one > a; ln a b; echo two > c; mkdir d; echo three > d/f; ln -s c l
for names in 'a a' 'a b a b' 'c c' 'd/f d' 'l l' '-h l c' '--hard-dereference a a'; do
  echo "$names:"; tar cf - --mtime=@0 $names | tar tvf -
done
tar cf t.tar a b a c c; mkdir out; tar xf t.tar -C out; cat out/*; stat -c %h out/*
