#### each format applies and reverses
seq 20 >old; seq 20 | sed '1d;7s/$/x/;15a new' >new; printf end >>new
for style in --normal -u -U0 -c; do
  diff $style old new >p; cp old f; patch f p; cmp f new; patch -R f <p; cmp f old
done
#### seeded edits make the round trip
next() { seed=$(( (seed * 1103515245 + 12345) % 2147483648 )); }
text() { next; for ((n = seed / 65536 % 14; n > 0; n--)); do next; echo "${words[seed / 65536 % 6]}"; done; ((seed / 256 % 5)) || printf z; }
seed=1; words=(a b '' '-- a' $'c\r' '\ d'); styles=(--normal -u -U0 -U1 -c -C1); good=0
for ((round = 0; round < 90; round++)); do
  text >old; text >new; cp old f; diff ${styles[round % 6]} old new >p
  patch -s f p && cmp f new && patch -sR f p && cmp f old && good=$((good + 1))
done
echo $good
#### offsets, fuzz and rejects
seq 30 >f; sed 's/^5$/five/;s/^15$/x/;s/^25$/y/' f | diff -u -L a/f -L b/f f - >p
seq 30 | sed '1i top
s/^13$/thirteen/;s/^25$/other/' >f
patch -p1 --dry-run <p; ls; patch -p1 <p; echo $?; ls; cat f.rej; xargs <f
#### applied already
echo a >f; echo b | diff -u -L f -L f f - >p; patch <p
for option in '' -N -f -t; do patch $option <p; echo "$? $(cat f)"; done
#### trees: files come and go
mkdir -p a/gone b/made; echo 1 >a/gone/f; echo 2 >b/made/g; echo 3 >'a/x y'; echo 4 >'b/x y'
diff -ruN a b >p; cp -r a c; patch -d c -p1 <p; diff -r b c; patch -d c -p1 -N -r - <p; patch -d c -Rp1 -i ../p; diff -r a c
#### git headers
echo 1 >old; echo 2 >gone; echo 3 >tool; echo 4 >model
cat >p <<'END'
diff --git a/old b/dir/moved
similarity index 50%
rename from old
rename to dir/moved
--- a/old
+++ b/dir/moved
@@ -1 +1,2 @@
 1
+more
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-2
diff --git a/tool b/tool
old mode 100644
new mode 100755
diff --git a/model b/twin
copy from model
copy to twin
diff --git a/empty b/empty
new file mode 100644
index 0000000..e69de29
diff --git a/link b/link
new file mode 120000
--- /dev/null
+++ b/link
@@ -0,0 +1 @@
+tool
\ No newline at end of file
END
patch -p1 <p; echo $?; find . ! -type d -printf '%p %m %s\n' | sort
#### wrong counts leave the file alone [stderr]
seq 5 >f
for counts in '-1,4 +1,3' '-1,2 +1,3' '-1,9 +1,9' '-1,4 +1,4' '-a +b'; do
  printf -- '--- f\n+++ f\n@@ %s @@\n 1\n-2\n+two\n 3\n' "$counts" | patch --dry-run; echo $?
done
printf -- '--- f\n+++ f\n@@\n-2\n+two\n' | patch; echo $?
printf -- '--- f\n+++ f\n@@ -2 +2 @@\n-2\n+two' | patch; echo $?; xargs <f
#### no such file
printf -- '--- a/d/f\n+++ b/d/f\n@@ -1 +1 @@\n-a\n+b\n' >p; patch <p; echo $?; patch -p1 -t <p; patch -sp0 <p; ls
#### nothing is written outside the directory
mkdir in out; echo a >out/f; cd in; ln -s ../out door; ln -s ../out/f link
for name in ../out/new door/new; do printf -- '--- /dev/null\n+++ %s\n@@ -0,0 +1 @@\n+b\n' $name | patch -p0 >/dev/null; echo $?; done
printf -- '--- link\n+++ link\n@@ -1 +1 @@\n-a\n+b\n' | patch; ls ../out; cat ../out/f
#### line ends
printf 'a\r\nb\r\n' >dos; printf 'a\nb\n' >unix; printf -- '--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n' >p; sed 's/$/\r/' p >crlf
patch dos p; patch unix crlf; patch --binary dos crlf; cat -A dos unix
#### backups and other outputs [stderr]
echo a >f; chmod 750 f; echo b | diff f - >p
patch -o out f p; patch -o - f p; patch -b f p; patch -Rb -z .old f p; patch -b -V numbered f p; patch -Rb -B keep/ f p
grep -r . --exclude p | sort; stat -c %a f f.orig; diff f /dev/null | patch -E f; ls
#### a git copy starts from the file as it was
echo 1 >f
printf '%s\n' 'diff --git a/f b/f' '--- a/f' '+++ b/f' '@@ -1 +1 @@' -1 +x 'diff --git a/f b/g' 'copy from f' 'copy to g' | patch -p1; cat f g
#### creating what exists leaves no rejects
echo 1 >f; printf -- '--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+x\n' | patch; echo $?; ls
#### an empty patch copies to the output
echo 1 >f; diff f f | patch -o g f; cat g
#### rejects in the other format, verbosely
seq 3 >f; printf -- '--- f\n+++ f\n@@ -1,3 +1,2 @@\n-a\n+b\n c\n-d\n' | patch --verbose --reject-format=context; cat f.rej

#### git renames that swap, shift and circle
rename() { printf 'diff --git a/%s b/%s\nsimilarity index 100%%\nrename from %s\nrename to %s\n' $1 $2 $1 $2; }
try() { rm -f a b c d; echo A > a; echo B > b; echo C > c; for pair; do rename ${pair:0:1} ${pair:1}; done | patch -p1; grep -H . ?; }
try ab ba; try ab bc cd; try cd bc ab; try ab bc ca

#### a Prereq line names a word that the file must have
printf 'version 1.1\na\n' > f
for word in 1.2 1.1; do printf 'Prereq: %s\n--- f\n+++ f\n@@ -2 +2 @@\n-a\n+b\n' $word | patch -st; echo $?; cat f; done
