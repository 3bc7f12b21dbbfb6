#### cp copies a tree into or as a directory [stderr]
mkdir -p src/lib; echo a >src/lib/a; ln -s lib/a src/link
cp src out; cp -r src out; cp -r src out; cp -rL src/. flat
find out flat -printf '%p %y\n' | sort

#### cp -a keeps modes, times and hard links
mkdir d; echo x >d/a; ln d/a d/b; chmod 640 d/a; touch -d '2020-01-02 03:04:05.25' d/a d; chmod 555 d
cp -a d kept; cp -r d plain
stat -c '%n %a %y' kept kept/a; stat -c '%n %h' kept/b plain/b; stat -c %a plain

#### cp refuses to destroy its source [stderr]
echo x >a; ln a hard; ln -s a soft; ln -s gone dangling; mkdir d
cp a a; cp a hard; cp a soft; cp -P soft a; cp a dangling; cp -r d d; cp a nowhere/; cp a a b
cat a

#### cp -n, -u and -i keep what is there [stderr]
echo old >b; echo new >a; touch -d 2001-01-01 a
cp -n a b; cp -u a b; echo n | cp -i a b; cat b; echo y | cp -iv a b; cat b

#### backups are simple until a numbered one exists
touch a b; cp -bv a b; cp --backup=numbered -v a b; cp -bv a b; mv -v -S .old --backup=simple a b; cp -fbv b b; ls

#### cp --parents repeats the path
mkdir -p a/b out; echo x >a/b/f; cp -v --parents a/b/f out; cat out/a/b/f

#### cp -f replaces a read-only file [stderr]
echo old >b; chmod 444 b; echo new >a; cp a b; cp -fv a b; cat b

#### mv refuses mismatched kinds [stderr]
mkdir -p d/sub full/d/x; touch f
mv d f; mv -T f d; mv d d/sub; mv d full; mv f f; mv missing d; mv -v f d; ls d

#### mv does not lose a file of the same name [stderr]
mkdir a b out; echo 1 >a/f; echo 2 >b/f; mv a/f b/f out; cat out/f b/f

#### rm says only what is wrong [stderr]
mkdir -p d/locked e; touch d/locked/f d/g; chmod 555 d/locked
rm d; rm -d d; rm -r d; rm -f none; rm none; rm -r e/.; rm -dv e; rm; find . | sort

#### rm -r does not follow links
mkdir d keep; touch keep/f; ln -s ../keep d/link; rm -rv d; ls keep

#### ln replaces links and makes relative ones [stderr]
mkdir -p v1 v2 deep/er; ln -s v1 current; ln -sfn v2 current; readlink current
touch f; ln -srv f deep/er; ln f f; ln -sf f f; ln v1 v3; ln -v f g; link f h; unlink g; stat -c %h f

#### install makes directories and sets modes
echo x >tool; install -Dv -m 750 tool opt/bin/tool; install -d -m 700 private; install -Cv -m 750 tool opt/bin
stat -c '%n %a' opt/bin/tool private

#### a working directory follows a rename
mkdir -p a/b; cd a/b; echo x > f; mv ../../a ../../c; cat f; pwd -P; touch g; ls ~/c/b
(mv ~/c ~/d); mkdir -p ~/c/b; ls; /bin/pwd

#### /dev/fd opens a file anew
seq 3 > f; exec 3< f; read -u 3 first; cat /dev/fd/3; cat <&3; { cat /dev/stdin; cat /dev/stdin; } < f
exec 4> g; echo old >&4; rm g; cat /dev/fd/4; seq 2 | { cat /dev/stdin; cat /dev/stdin; }

#### cp keeps the modes of parents, and the links of files that it passes over
mkdir -p a/b e s t/s; touch a/b/f; chmod 750 a; cp --parents a/b/f e; chmod 700 a/b; cp -p --parents a/b/f e; stat -c '%n %a' e/a e/a/b
touch s/f t/s/f; ln s/f s/g; touch -d '+1 hour' t/s/g; cp -au s t; stat -c %h t/s/f t/s/g
cp -r ./a a e 2>&1; ln -s gone dangling; POSIXLY_CORRECT=1 cp s/f dangling; ls gone

#### a working directory needs no rights above it
mkdir -p a/b; cd a/b; chmod 0 ..; mkdir c && ls; cat ../b/c 2>&1; chmod 700 ~/a

#### links and modes that decide what may be moved [stderr]
echo x > f; ln f hard; ln -s f l; ln -s f/ slash; cat slash; cp -dl l f; mv l f; mv l hard; readlink hard
mkdir -p a/fixed b; chmod 555 a/fixed; mv a/fixed b; mv a/fixed a/renamed; chmod g+s b; mkdir b/c; stat -c %a b/c; ls a

#### a tree with a loop, a dangling link and closed folders [stderr]
mkdir -p s/{a/deep,b,c}; echo 1 > s/a/deep/f; echo 2 > s/c/g; ln -s .. s/a/up; ln -s nowhere s/dangling
chmod 500 s/a/deep; chmod 0 s/b
cp -rL s// t 2>&1 | sort; chmod 700 s/b t/b; find t -printf '%p %y %m\n' | sort
ln -s s link; cp -r link/ u; cp -rH link v; cp -r link w; find u v w -printf '%p %y\n' | sort
grep -R . s 2>&1 | sort; ls -RL s 2>&1 | sort; chmod -R u+w s t u v
