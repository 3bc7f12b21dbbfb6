#### reading values
cat > app.yaml <<'END'
# The service.
name: "shop"   # shown to users
replicas: 2

# Where it listens.
ports: [80, "443"]
env:
- name: A  # first
  value: 0x1F
# about B
- name: B
  value: 'it''s'
script: |
  echo one
  echo two
empty:
END
yq .name app.yaml; yq '.env[].value' app.yaml; yq .ports app.yaml; yq '.env[1]' app.yaml; yq .missing.deeper app.yaml; yq .script app.yaml; yq -r=false .replicas app.yaml
yq e '.env[] | select(.name == "B") | .value' app.yaml; yq '.env | length' app.yaml; yq '.ports.0' app.yaml; yq .empty app.yaml; yq '.env.[0].name' - < app.yaml

#### edits keep comments and quoting
cat > app.yaml <<'END'
# The service.
name: "shop"   # shown to users
replicas: 2

# Where it listens.
ports: [80, "443"]
env:
- name: A  # first
  value: 0x1F
# about B
- name: B
  value: 'it''s'
script: |
  echo one
  echo two
empty:
END
yq -i '.name = "store" | .replicas += 1 | .ports += [8080] | .env[0].value = 5 | .labels.app-name = "x"' app.yaml; cat app.yaml
yq 'del(.env[0], .script)' app.yaml; yq '.env |= reverse | del(.ports)' app.yaml; yq '(.env[] | select(.name == "B")).value = "new"' app.yaml; yq -P .ports app.yaml

#### new strings are quoted as needed
yq -n '.s = ["", "1", "a: b", "- x", "x\ny\n", "x\ny", " a", "null", "#a", "é", "a#b", "*a", "2001-01-01", {}, [], "1e3", "~", "a,b", "12:30", "x \ny", "true", "a:"]'

#### indentation
for flags in -I4 -c; do yq $flags -n '.a.b = [{"c": [1, [2]], "d": {"e": "x\ny"}}]'; done

#### several documents
printf -- '---\nkind: A\n---\n# second\nkind: B\n' > all.yaml
yq . all.yaml; yq .kind all.yaml; yq -N .kind all.yaml; yq 'select(.kind == "B")' all.yaml; yq -o=json -I0 '[di, .kind]' all.yaml; yq '.n = 1' all.yaml; yq ea -o json -I0 '[.kind]' all.yaml
yq -s .kind all.yaml; cat B.yml; yq -n '[1,2] | .[] | split_doc'

#### merging files
printf 'a: 1 # one\nm: {x: 1}\nl: [1]\n' > a.yaml; printf 'b: 2 # two\nm: {y: 2}\nl: [2]\n' > b.yaml
yq ea 'select(fileIndex == 0) * select(fileIndex == 1)' a.yaml b.yaml; yq ea '. as $item ireduce ({}; . *+ $item) | .l' a.yaml b.yaml; yq '. *= load("b.yaml")' a.yaml
yq ea 'select(fi == 0).z = (select(fi == 1) | .b * 2) | select(fi == 0) | .z' a.yaml b.yaml

#### anchors
printf 'base: &b\n  x: 1\n  y: &n 2\ncopy: *b\nn: *n\nlist: [*n]\n' > a.yaml
yq '.base.x = 5' a.yaml; yq 'explode(.)' a.yaml; yq -o=json -I0 . a.yaml; yq .copy.y a.yaml
printf 'base: &b {x: 1, y: 2}\nuse:\n  <<: *b\n  y: 3\n' | yq --yaml-fix-merge-anchor-to-spec -o=json -I0 .use

#### operators
printf 'a: {b-c: 1, s: cat, n: null}\nl: [3, 1, 2, 1]\no: [{n: x, v: 1}, {n: y, v: 2.5}]\n' > d.yaml
while read -r expression; do yq -o=json -I0 "$expression" d.yaml; done <<'END'
.a | .s, .l
.a.s == "c*", .a.b*, .a.b-c == "1", .a.s.x, .a.n > 1
(.l | unique), (.l | sort), (.l | group_by(.)), (.a | keys), (.l | min), (.l | join("-"))
.l + 5, .a.s + 1, .a.zz // "d", 7 / 2
(.a.s | type), (.l | tag), (.o[1].v | type), (.a | kind), (.l | has(1)), (.a | has("n"))
.a.s | [sub("a|t"; "[$0]"), sub("(c)", "${1}x"), upcase, test("C"), split("a"), match("a")]
.o[0].n | [path, key, parent]
[.. | select(. == 1) | path | join(".")]
.a | [pick(["s"]), omit(["s"]), with_entries(.key |= upcase), to_entries[0], sort_keys(.)]
.a | [to_json, @json, to_yaml, to_props]
.o | [@csv, any_c(.v == 1), all_c(.v == 1), filter(.v > 1), pivot, (sort_by(.v) | reverse | .[0].n), unique_by(.n), map(.n)]
{"a": [1]} *+ {"a": [2]}, {"a": 1} *? {"a": 2, "b": 1}, {"a": 1} *n {"a": 2, "b": 1}, [{"x": 1}] *d [{"y": 1}]
.l[] as $x ireduce (0; . + $x)
with(.a; .s = 1 | .q = 2) | .a
(.a.s | key) = "t" | .a
.o[] | {.n: .v}
"\(.a.s) has \(.l | length)", ("a: 1" | from_yaml), eval(".l[0]"), ("a b" | @uri), ("é" | @base64 | @base64d)
(.. | select(tag == "!!str")) |= upcase | .o
END

#### the environment
export N=3 S='a: b'
yq -n '.n = env(N) | .s = strenv(N) | .m = env(S) | .t = ("${N}-${NONE:-x}" | envsubst)'; yq -n 'env(NONE)'; echo $?

#### comments and styles
cat > app.yaml <<'END'
# The service.
name: "shop"   # shown to users
replicas: 2

# Where it listens.
ports: [80, "443"]
env:
- name: A  # first
  value: 0x1F
# about B
- name: B
  value: 'it''s'
script: |
  echo one
  echo two
empty:
END
yq '.name | line_comment' app.yaml; yq '... comments=""' app.yaml
yq -n '.a = 1 | .b.c = 2 | .l = [1] | .a line_comment="x" | . head_comment="top" | .b.c style="" | .l style="flow" | .b anchor="k" | .s = "t" | .s style="double"'

#### tags
printf 'a: !Ref b\nc: !Join [x, y]\nd: !!str 5\nwhen: 2001-01-01\n1: one\nf: >-\n  a\n  b\n' > t.yaml; yq '.z = 1' t.yaml; yq '[.[] | tag]' t.yaml

#### files as people save them
printf '\xef\xbb\xbfname: 张三 # 注释\r\nlist:\r\n  - a\r\n' > w.yaml; yq .name w.yaml; yq -o=json -I0 . w.yaml
printf '' | yq .a; printf '# only a comment\n' | yq .; : > new.yaml; yq -i '.a = 1' new.yaml; cat new.yaml

#### front matter
printf -- '---\ntitle: x\n---\n# Text\n' > post.md; yq -f extract .title post.md; yq --front-matter=process '.draft = true' post.md

#### failures
echo 'a: 1' > a.yaml
yq -e .b a.yaml; echo $?; yq . absent.yaml; echo $?; echo 'a: [' | yq .; echo $?; yq -i '.a = error("no")' a.yaml; echo $?; cat a.yaml; yq -i .a; echo $?
