#### there and back
mkdir -p d/e; echo a > d/e/a; seq 1000 > d/e/n; chmod 755 d/e/a; touch -d '2020-01-02 03:04:06' d/e/* d/e d
zip t d/ d/e/a; zip -q t d/e/n; unzip -l t; unzip -t t.zip; unzip t -d out; stat -c '%n %a %y' out/d/e/*; unzip -p t d/e/n | tail -n 1

#### picking files
mkdir -p d/.git; touch d/{a.c,b.o,.git/x}; zip -qr t.zip d -x '*.o' '*/.git/*'; unzip -Z1 t.zip | sort
zip -qrj j.zip d -i '*.o'; unzip -Z1 j.zip; find d -name '*.c' | zip -q@ l; unzip -Z1 l.zip
unzip -qj t.zip '*.c'; ls; unzip -q t.zip nope 2>/dev/null; echo $?

#### changing an archive
echo 1 > a; echo 2 > b; zip -qm t a b; ls; echo 3 > a; zip t a; zip -d t b; unzip -p t; zip t nope >/dev/null 2>&1; echo $?

#### files that exist
echo old > a; zip -q t a; echo new > a; unzip -q t 2>/dev/null </dev/null; echo $?; unzip -qn t; cat a; unzip -qo t; cat a

#### links
echo a > a; ln -s a l; zip -qy t l; zip -q u l; rm l; unzip -q t; readlink l; unzip -p u

#### what is not an archive
echo text > t.zip; unzip -q t.zip 2>/dev/null; echo $?; unzip nope 2>/dev/null; echo $?
#### long listings, passwords and updates
mkdir -p d/e; printf 'one\ntwo\nthree\n' > f; echo x > d/x; echo y > d/e/y; touch -d '2024-01-02 03:04:05' f d/x d/e/y d/e d
zip -q a.zip f d/x; unzip -v a.zip; zipinfo -1 a.zip; zipinfo a.zip | tail -n 1; unzip -c a.zip f; zip -T a.zip
zip -q -P secret p.zip d/x; unzip -P secret -p p.zip
echo mine > f; rm d/x; unzip -foq a.zip; ls d; unzip -uoq a.zip; cat f d/x
