#### back up and restore a folder
mkdir -p 项目/{src,node_modules}; echo a > '项目/src/a b.js'; echo x > 项目/node_modules/x; echo l > 项目/d.log; ln -s src 项目/s
tar --exclude=node_modules --exclude='*.log' --sort=name -czf b.tgz 项目 && tar tzf b.tgz
mkdir r; tar xzf b.tgz -C r --strip-components=1; diff -r 项目 r; tar xzOf b.tgz --wildcards '*.js'
#### search rotated and compressed logs
for i in 1 2; do printf 'ERROR %s\nok\n' $i > a.log.$i; done; gzip a.log.2; echo ERROR 0 > a.log
zgrep -c ERROR a.log*; zcat -f a.log* | grep ERROR; gzip -t a.log.2.gz && gunzip -k a.log.2.gz; ls
#### zip a report
mkdir r; echo 1 > r/a.csv; echo 2 > 'r/b c.txt'; echo 3 > r/x.tmp
zip -qr r.zip r -x '*.tmp'; unzip -Z1 r.zip | sort; unzip -p r.zip r/a.csv; unzip -qjo r.zip '*.txt' -d o; ls o
#### archive what find selects
mkdir l; touch -d 2020-01-01 'l/old 1.log'; touch l/new.log
find l -type f -mtime +7 -print0 | tar --null -T - --remove-files -cJf old.txz; tar tf old.txz; ls l
#### split an archive and put it together
seq 5000 > n; tar cf - n | gzip -9 | split -b 4k - p.
mkdir o; cat p.* | tar xz -C o; cmp n o/n && echo same
#### make, apply and undo a patch
mkdir a b; seq 9 > a/f; seq 9 | sed 's/5/五/' > b/f; printf new > b/g
diff -ruN a b > p.diff; grep -v '^[-+]\{3\}' p.diff; cp -r a w; cd w
patch -p1 --dry-run < ../p.diff; patch -sp1 < ../p.diff; diff -r . ../b && patch -Rp1 < ../p.diff; ls
#### files that differ only in line ends
printf 'a\r\nb\r\n' > w; printf 'a\nb' > u
diff -q w u; cmp w u; diff --strip-trailing-cr w u; diff -w w u && echo same; diff -y -W 20 <(echo a; echo b) <(echo a; echo c)
#### preview a replacement with rg
mkdir -p s/t; echo 'old_api(1) # 旧' > s/a.py; echo 'old_api(2)' > 's/t/b c.js'; echo 'old_api' > s/.h
rg -n --sort path 'old_(\w+)' -r 'new_$1' s; rg -l0 -tpy old_api s | xargs -0 sed -i s/old/new/; rg -c --sort path --hidden old s
