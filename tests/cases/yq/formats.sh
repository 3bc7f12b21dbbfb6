#### json
echo '{"a":{"b":[1,"x",null],"c":"1"}}' > d.json
yq . d.json; yq '.a.b[1]' d.json; yq -r '.a.b[1]' d.json; yq -oy . d.json; yq -P < d.json; yq -p json -o yaml . d.json; yq -i '.a = 1' d.json; cat d.json

#### xml
echo '<?xml version="1.0"?><r a="1&amp;"><i>1</i><i b="2">x &lt; y</i><e/><c><![CDATA[<z>]]></c></r>' > d.xml
yq -o=json -I0 . d.xml; yq '.r.+@a = "2"' d.xml; yq -oy '.r.i[1].+content' d.xml

#### csv and tsv
printf 'name,n,ok\n"a,b",1.50,true\nc,,false\n' > d.csv
yq -oy . d.csv; yq '.[0].name = "z"' d.csv; yq -o tsv . d.csv; yq -n -o csv '[[1,"a b"],["x\"y",2]]'; printf 'a;b\n1;2\n' | yq -p csv --csv-separator ';' -o json -I0

#### toml
printf 'title = "x"\n\n[server]\nports = [1, 2]\nlimits = {rate = 1.5}\n\n[[user]]\nname = "a"\n' > d.toml
yq -o=json -I0 . d.toml; yq .title d.toml; yq -oy .server d.toml; yq -i '.server.host = "h" | .user += [{"name": "b"}]' d.toml; yq -o=json -I0 'sort_keys(..)' d.toml

#### properties and shell variables
printf 'a: {b-c: 1, s: "x y"}\nl: [3, {k: v}]\n' > d.yaml
yq -o props d.yaml; yq -o props --properties-array-brackets d.yaml; printf 'a_b: 1\nl: [x]\n' | yq -o shell; printf '# c\na.b = 1\na.c: x\nl.0=y\n' | yq -p props -o json -I0
