#### rename a function across a tree
mkdir -p src/'my lib' node_modules/x; echo 'getUser(); getUsers(); a.getUser' | tee src/a.js 'src/my lib/b.ts' node_modules/x/i.js >/dev/null
grep -rlwZ --include='*.'{js,ts} --exclude-dir=node_modules getUser . | xargs -0 sed -i.bak 's/\<getUser\>/fetchUser/g'
grep -r . . | sort; find . -name '*.bak' -delete -printf x
#### snake case and camel case
printf 'user_first_name\nparseHTTPResponse\n' > n
sed -E 's/_(.)/\U\1/g' n; sed -E 's/([a-z])([A-Z])/\1_\2/g; s/([A-Z]+)([A-Z][a-z])/\1_\2/g; s/.*/\L&/' n
IFS=_ read -ra w < n; printf %s "${w[@]^}"; echo
#### set a key in one INI section
printf '[a]\r\nport = 1\r\n\r\n[db]\r\n;port = 0\r\nport = 2\r\n[z]\r\nport = 3' > c.ini
sed -i '/^\[db\]/,/^\[/ s/^\(port *= *\)[0-9]*/\15432/' c.ini; cat -A c.ini; echo
awk -F' *= *' '{sub(/\r$/,"")} /^\[/{s=$0} s=="[db]" && $1=="port" {print $2}' c.ini
#### set or append an option
printf '#Port 22\nUsePAM yes\n' > cfg
put() { if grep -qE "^#?\s*$1\b" cfg; then sed -i -E "s|^#?\s*$1\b.*|$1 $2|" cfg; else echo "$1 $2" >> cfg; fi; }
put Port 2222; put Banner /etc/x; put Banner /etc/y; cat cfg
#### replace a marked block
printf 'top\n<!-- s -->\nold\n<!-- e -->\nend\n' > R.md; printf 'new & 1\n新 2\n' > part
sed -i -e '/<!-- s -->/,/<!-- e -->/{//!d}' -e '/<!-- s -->/r part' R.md; cat R.md
sed '/<!-- s/,/<!-- e/c\gone' R.md
#### add a licence header
mkdir s; printf '#!/bin/sh\necho a\n' > s/a.sh; echo 'echo b' > s/b.sh; echo '# SPDX: MIT' > s/c.sh; : > s/e.sh; chmod 755 s/a.sh
for f in $(grep -L SPDX s/*); do if head -1 "$f" | grep -q '^#!'; then sed -i '1a # SPDX: MIT' "$f"; else sed -i '1i # SPDX: MIT\n' "$f"; fi; done
tail -n +1 s/*; stat -c '%A %n' s/*
#### escape a replacement
echo 'url=@URL@' > t; v='http://h/a?b=1&c=\d'
sed "s/@URL@/$(printf '%s' "$v" | sed 's/[&/\]/\\&/g')/" t
c=$(<t); echo "${c//@URL@/$v}" "${c//@URL@/"$v"}"; V=$v awk '{i=index($0,"@"); print substr($0,1,i-1) ENVIRON["V"]}' t
#### rename photos
touch 'IMG 1.JPG' 'IMG 10.JPG' '照片 (2).jpeg' ./-x.jpg; shopt -s nullglob nocaseglob; i=0
for f in *.{jpg,jpeg,png}; do e=${f##*.}; mv -nv -- "$f" "$(printf 'p_%03d.%s' $((++i)) "${e,,}")"; done
#### spaces out of nested names
mkdir -p 'a b/c d'; touch 'a b/c d/e f.txt' 'a b/g.txt'
find . -depth -name '* *' -execdir bash -c 'mv "$1" "${1// /_}"' _ {} \;
tree --noreport --charset=ascii; find . -type f | sort
#### tidy white space
printf '\n\nif x:  \n\ty\t\n\n\n\nz\n\n\n' > a.py
sed -i -e 's/[ \t]*$//' -e '/./,$!d' a.py; sed -i -e :a -e '/^\n*$/{$d;N;ba' -e '}' a.py
expand -i -t4 a.py | cat -s | cat -A
#### edit a compose file
printf 'services:\n  web:\n    image: app:1.0 # pinned\n    ports:\n      - "80:80"\n  db:\n    image: pg:15\n' > c.yml
TAG=2.0 yq -i '.services.web.image = "app:" + strenv(TAG) | .services.web.ports += ["443:443"] | del(.services.db)' c.yml
cat c.yml; yq '.services | keys | .[]' c.yml
#### a table of contents
printf '# T\n## Get Started!\n```\n## no\n```\n### 安装 步骤\n' > d.md
awk '/^```/{c=!c} !c && match($0,/^(##+) (.*)/,m) {a=tolower(m[2]); gsub(/[^[:alnum:] -]/,"",a); gsub(/ /,"-",a); printf "%*s- [%s](#%s)\n",(length(m[1])-2)*2,"",m[2],a}' d.md
#### front matter
printf -- '---\ntitle: "你好"\ntags: [a, b]\n---\nbody\n---\nmore\n' > p.md
sed -n '1{/^---$/!q};1d;/^---$/q;p' p.md | yq -o=json -I0; awk 'n>=2; /^---$/{n++}' p.md; sed '0,/---/s//+++/' p.md | head -1
#### scaffold from here-documents
n=demo; mkdir -p $n/{src,test}/{a,b}
cat > $n/run.sh <<-EOF
	#!/usr/bin/env bash
	echo "${n^^} \$# \${1:-none} $(echo built) \\\$"
	EOF
chmod +x $n/run.sh; ./$n/run.sh; (cd $n && ./run.sh 'x y'); tree -F $n
#### list the TODOs
mkdir -p s/.git; printf 'x // TODO(ann): a\n# fixme: 乙\n' > s/a.c; echo TODO > s/.git/h
grep -rniE --exclude-dir=.git 'todo|fixme' s | sed -E 's/^([^:]+):([0-9]+):.*(todo|fixme)(\((\w+)\))?: */\1\t\2\t\U\3\E\t\5\t/I'
find s -path '*/.git' -prune -o -type f -exec wc -l {} +
#### join continued lines
printf 'RUN a \\\n  && b \\\n  && c\nCMD x\n' > D
sed -e ':x; /\\$/{N; s/\\\n *//; bx}' D; awk '{if (sub(/\\$/,"")) printf "%s",$0; else print}' D; while read l; do echo "<$l>"; done < D
#### edit in place with awk
printf 'v=1\n' | tee a.cfg > 'b c.cfg'; ln -s a.cfg link
awk -i inplace -F= -v OFS== '{$2+=1} 1' *.cfg; sed -i --follow-symlinks 's/v/w/' link; grep -H . *; readlink link
#### sort a block of imports
printf 'import z\nimport a\nimport z\n\ncode\n' > m.py
{ sed '/^$/,$d' m.py | sort -u; sed -n '/^$/,$p' m.py; } > m.new && mv m.new m.py; cat -n m.py
{ read -r first; echo "$first"; sort -r; } < m.py
#### missing translation keys
echo '{"a":{"b":"x","c":"y"},"d":"z"}' > en.json; echo '{"a":{"b":"甲"},"e":"乙"}' > zh.json
k() { jq -r '[paths(strings)|join(".")]|sort[]' "$1"; }
comm -3 <(k en.json) <(k zh.json) | sed 's/^\t/extra: /;t;s/^/missing: /'
