// What jq, yq, xan and html-to-markdown do that no real tool can be asked about.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";

async function run(script, options = {}) {
  const box = await createSandbox(options);
  try {
    return await box.exec(script);
  } finally {
    await box.close();
  }
}

/** Declares one test for each script, with the lines that it must print. */
function prints(files, table) {
  for (const [script, ...lines] of table) {
    it(script, async () => {
      const { stdout, stderr } = await run(script, { files });
      assert.equal(stdout + stderr, `${lines.join("\n")}\n`);
    });
  }
}

/** A seeded source of random texts made of `pieces`. */
function babbler(pieces) {
  let state = 1;
  const below = (limit) => {
    state = (state * 48271) % 0x7fffffff;
    return state % limit;
  };
  return (most) => Array.from({ length: below(most + 1) }, () => pieces[below(pieces.length)]).join("");
}

describe("jq stays within its limits", () => {
  const doubled = "reduce range(90) as $i (0; [., .])";
  for (const filter of ["def f: f; f", "last(range(1e18))", `(${doubled}) == (${doubled})`, `${doubled} | last(..)`]) {
    it(`times out on ${filter}`, async () => {
      assert.equal((await run(`jq -n '${filter}'`, { limits: { timeoutMs: 100 } })).stopped, "timeout");
    });
  }
  for (const filter of ['"x" * 1e9', ".[5e8] = 1", '"x" | until(false; . + .)', "[0] | until(false; . + .)"]) {
    it(`runs out of memory on ${filter}`, async () => {
      assert.equal((await run(`jq -n '${filter}'`, { limits: { maxMemoryBytes: 16 << 20 } })).stopped, "memory");
    });
  }
  prints({ "deep.jq": "(".repeat(1e6), "deep.json": "[".repeat(2e4) }, [
    ["jq -n 'def f: 1 + f; try f catch 0'", "jq: maximum nesting depth exceeded"],
    ["jq -nf deep.jq", "jq: error: maximum nesting depth exceeded", "jq: 1 compile error"],
    ["jq . deep.json", "jq: parse error: Exceeds depth limit for parsing at line 1, column 10001"],
    ["jq -n 'reduce range(2e5) as $i (0; [.]) | length'", "1"],
  ]);
});

describe("yq goes beyond Go's", () => {
  const names = [..."abcdefghij"];
  const files = {
    "merge.yaml": "a: &x {k: 1}\nb:\n  <<: *x # shared\n  z: 2\n",
    "flow.yaml": "l: [\n  1, # one\n  2\n]\n",
    "c.toml": '# top\nname = "x" # why\n\n[a]\nl = [\n  1, # one\n]\nday = 2020-01-01\n',
    "c.xml": "<a><!-- note --><b>1</b></a>\n",
    "bomb.yaml": names
      .map((name, at) => `${name}: &${name} [${Array(9).fill(at ? `*${names[at - 1]}` : 0)}]\n`)
      .join(""),
  };
  prints(files, [
    ["yq '.b.k = 5' merge.yaml", "a: &x {k: 1}", "b:", "  <<: *x # shared", "  k: 5", "  z: 2"],
    ["yq 'del(.a)' merge.yaml", "b:", "  k: 1", "  z: 2"],
    ["yq '.l+=[3]' flow.yaml", "l:", "  - 1 # one", "  - 2", "  - 3"],
    ["yq -y --arg v 1 'if .a then {x: $v, n: ([.[][]] | add)} end' merge.yaml", 'x: "1"', "n: 4"],
    [
      `yq -i '.name = "y" | .a.l += [2]' c.toml; cat c.toml`,
      '# top\nname = "y" # why\n\n[a]\nl = [\n  1, # one\n  2,\n]\nday = 2020-01-01',
    ],
    [
      "yq -i '.a.b = 2' c.xml; cat c.xml",
      "<a><!-- note --><b>1</b></a>",
      "Error: editing 'c.xml' in place would lose its comments; redirect the output if that is acceptable",
    ],
    ["yq .a bomb.yaml", "Error: bad file 'bomb.yaml': yaml: aliases expand to more than 1000000 nodes"],
  ]);

  describe("in changing nothing silently", () => {
    const xml =
      '<r a="1&#xA;2">\n  <a>1</a>\n  <b> 2 </b>\n  <a>3</a>\n  <p>Press <b>OK</b> <i>now </i>to go</p>\n</r>';
    const csv = (text, rest = "") => `printf '${text}' | yq -p csv -oj -I0 ${rest}`;
    const refused = (reason) => `Error: bad file '-': ${reason}`;
    const title = "if the first line is a title, drop it with tail -n +2";
    prints({ "m.xml": `${xml}\n`, "a.yaml": "a: &x {v: 1, w: 0}\nb: *x\nc: {<<: *x, w: 5}\nl: [*x]\n" }, [
      ["yq -i '.r.a[1] = 4' m.xml; cat m.xml", xml.replace(">3<", ">4<")],
      [
        "yq -oj -I0 .r.p m.xml",
        '{"+content":["Press","to go"],"b":"OK","i":"now"}',
        "yq: warning: an element mixes text and elements, and only XML output keeps their order",
      ],
      [
        "echo '<a>&nbsp;</a>' > e.xml; yq -i . e.xml",
        "Error: editing 'e.xml' in place would lose its entities; redirect the output if that is acceptable",
      ],
      [
        "yq -oj -I0 '.a.v = 2 | .a.n = 3 | del(.a)' a.yaml",
        '{"b":{"v":2,"w":0,"n":3},"c":{"v":2,"w":5,"n":3},"l":[{"v":2,"w":0,"n":3}]}',
      ],
      ["yq -oj -I0 'del(.a.v) | [.b, .c]' a.yaml", '[{"w":0},{"w":5}]'],
      ["yq '.a.v = 2' a.yaml", "a: &x {v: 2, w: 0}", "b: *x", "c: {<<: *x, w: 5}", "l: [*x]"],
      [`echo '{"on": ["yes", "22:22", "y"]}' | yq -pj -oy`, '"on":', '  - "yes"', '  - "22:22"', "  - y"],
      [`echo '{a: "yes", on: no}' | yq '.b = .a | .c = .on'`, '{a: "yes", on: no, b: "yes", c: no}'],
      [csv("a,b,c,d\\n01234,+49,0.5,1e3\\n", "'.[] | map(tag)'"), '["!!str","!!str","!!float","!!float"]'],
      [csv("a,n,n\\n1,2,3\\n"), refused('the header has the column "n" twice, and one would be lost')],
      [csv("Sales,\\na,b\\n"), refused(`only the first column has a name; ${title}`)],
      [csv("Sales\\na,b\\n"), refused(`line 2 has 2 cells, but the header has 1; ${title}`)],
      [
        csv("a;b\\n1;2\\n"),
        refused("its cells seem to be separated by ';': pass --csv-separator ';', or ',' if they are not"),
      ],
      [csv("a;b\\n1;2\\n", "--csv-separator ,"), '[{"a;b":"1;2"}]'],
    ]);
  });

  it("reads back every string that it writes", async () => {
    const babble = babbler([..."ab 1.-:#'\"\n\t[{,&*!|>%?~\\é", "null", "0x", ": ", "---", "\u0085"]);
    const data = JSON.stringify(Array.from({ length: 400 }, () => ({ [`k${babble(4)}`]: [babble(6)], v: babble(6) })));
    for (const style of ["", "single", "double", "literal", "folded", "flow"]) {
      const script = `yq -oy '.. style="${style}"' data.json | yq -oj -I0`;
      const { stdout, stderr } = await run(script, { files: { "data.json": data } });
      assert.equal(stderr, "");
      assert.deepEqual(JSON.parse(stdout), JSON.parse(data), style);
    }
  });

  it("keeps the data and the comments of any YAML that it accepts", async () => {
    const babble = babbler([
      "a: ",
      "b:",
      "- ",
      "\n",
      "\n",
      "\n  ",
      "x",
      " #c\n",
      "[",
      "]",
      ", ",
      "&n ",
      "*n ",
      "|\n  ",
    ]);
    const box = await createSandbox();
    let accepted = 0;
    for (let round = 0; round < 600; round++) {
      const stdin = `${babble(9).replace(/[ab]:/g, (_, at) => `k${at}:`)}\n`;
      const before = await box.exec("yq -oj", { stdin });
      if (before.exitCode === 0) {
        accepted++;
        const { stdout } = await box.exec("yq -r=false", { stdin });
        const shown = JSON.stringify([stdin, stdout]);
        assert.equal((await box.exec("yq -oj", { stdin: stdout })).stdout, before.stdout, shown);
        assert.equal(stdout.split("#c").length, stdin.split("#c").length, shown);
      }
    }
    await box.close();
    assert.ok(accepted > 100);
  });
});

describe("xan", () => {
  const files = {
    "p.csv": '\ufeffname,city,age\r\nAnn,Paris,31\r\nBob,上海,9\r\n"C, D",Paris,\r\nEve,Rome,40.5\r\n',
    "c.tsv": "city\tcode\nParis\t007\nOslo\t47\n",
    "s.csv": "a;b\n1;2\n",
    "n.json": '[{"z":1,"a":{"b":[2]}},{"z":null,"c":"x,y"}]',
  };
  prints(files, [
    ["xan headers p.csv; xan count p.csv; xan count -n p.csv", "0 name", "1 city", "2 age", "4", "5"],
    ["xan select -- '-1,n*,1:0' p.csv | xan head -l 1", "age,name,city,name", "31,Ann,Paris,Ann"],
    ["xan drop 1: p.csv | xan slice -s 2 -l 1 | xan rename who | xan enum -S 1", "index,who", '1,"C, D"'],
    [`xan filter 'age && age > 10 && city != "Rome"' p.csv | xan behead`, "Ann,Paris,31"],
    ["xan filter 'age > 99' p.csv", "name,city,age", 'xan: filter: row index 2: cannot cast "" to a number'],
    ["xan search -is city '^p' -r p.csv | xan search -vE | xan fmt -t ';'", "name;city;age", "Ann;Paris;31"],
    ["xan sort -NRs age p.csv | xan to txt -s name", "Eve", "Ann", "Bob", "C, D"],
    ["xan top -l 1 -g city age p.csv | xan reverse | xan to txt -s name", "Eve", "Bob", "Ann"],
    ["xan dedup -ls city p.csv | xan to txt -s name", "Bob", "C, D", "Eve"],
    [
      `xan tail -l 1 p.csv | xan select -e 'name.upper()[:2] ++ "!" as n, 1 + 2 * age as m, replace(city, /(o)/, "<$1>") | len as l'`,
      "n,m,l",
      "EV!,82,6",
    ],
    ["xan map 'code // 2 as half' c.tsv | xan transform city lower", "city,code,half", "paris,007,3", "oslo,47,23"],
    [
      "xan agg 'count() as n, sum(age), median(age), max(age)' p.csv",
      "n,sum(age),median(age),max(age)",
      "4,80.5,31,40.5",
    ],
    ["xan groupby city 'count() as n, mean(age) as a' p.csv", "city,n,a", "Paris,2,31", "上海,1,9", "Rome,1,40.5"],
    ["xan freq -s city -l 1 p.csv", "field,value,count", "city,Paris,2", "city,<rest>,2"],
    ["xan stats -s code c.tsv | xan behead", "code,2,0,int,int,54,27,400,20,7,47,007,47,2,3"],
    ["xan join city p.csv c.tsv", "name,city,age,code", "Ann,Paris,31,007", '"C, D",Paris,,007'],
    ["xan join --anti city c.tsv p.csv", "city,code", "Oslo,47"],
    ["xan join --right city p.csv c.tsv | xan tail -l 1", "name,age,city,code", ",,Oslo,47"],
    ["xan cat rows -I c.tsv p.csv | xan count", "6"],
    [
      "xan to jsonl c.tsv; xan to jsonl -d ';' s.csv",
      '{"city":"Paris","code":"007"}\n{"city":"Oslo","code":"47"}\n{"a":1,"b":2}',
    ],
    ["xan from n.json", "z,a.b,c", "1,[2],", ',,"x,y"'],
    ["xan select a s.csv", 'xan: select: column "a" does not exist; the columns are "a;b"; give the delimiter with -d'],
    ["{ echo n; seq 9000; } | xan sample 9000 | xan sort -NR | xan slice -I 0,4500,8999", "n", "9000", "4500", "1"],
  ]);
});

describe("html-to-markdown", () => {
  const convert = (html) => `html-to-markdown <<< '${html}'`;
  prints({ "deep.html": `${"<div><span>".repeat(2000)}x` }, [
    [
      convert("<title>t</title><h2>A <em>b</em></h2><script>a<b</script><p>c &amp;\n <b>d </b>e<p>f"),
      "## A *b*\n\nc & **d** e\n\nf",
    ],
    [convert('<a href="/a b" title=t>l</a> <img src=x alt=y> <code>a`b</code>'), '[l](/a%20b "t") ![y](x) ``a`b``'],
    [convert("<p>1. a_b * [c]<br># d"), "1\\. a_b \\* \\[c\\]  \n\\# d"],
    [convert("<ol start=9><li>a<ul><li>b</ul><li>c</ol><blockquote><p>q<p>r"), "9. a\n   - b\n10. c\n\n> q\n>\n> r"],
    [convert('<pre><code class="language-c">a &lt; b\n  c\n</code></pre>'), "```c\na < b\n  c\n```"],
    [
      convert("<table><tr><th>A<th>B|<tr><td rowspan=2>1<td>2<tr><td>3</table>"),
      "| A | B\\| |\n| --- | --- |\n| 1 | 2 |\n|  | 3 |",
    ],
    ["html-to-markdown deep.html", "x"],
  ]);
});

describe("random input ends in a result or a message", () => {
  const program = [
    '"',
    "\\(",
    " as ",
    "$x",
    "?//",
    "def f:",
    "f",
    "if ",
    " then ",
    " end",
    "reduce ",
    "key",
    "|=",
    "é",
  ];
  const subjects = [
    ['jq -n "$1"', [...program, ...".[](){}|,:;?-1*"]],
    ['yq -n "$1"', [...program, ...".[](){}|,:;?-1*+=", " style", "env("]],
    ["xan map -- \"$1\" <<< $'a\\n1'", [..."a1.[]():,|_-!/\"'é*", " as ", "if", "len", "split", " in "]],
    ['xan select -- "$1" <<< a,b', [...'ab01-:,!*[]"']],
    [
      'html-to-markdown <<< "$1"',
      ["<", ">", "</", "<table>", "<td>", "<tr>", "<li>", "<ul>", "<b>", "<pre>", "é", " ", "1."],
    ],
    ['yq -p xml -o xml <<< "$1"', ["<a>", "</a>", "<b c='1'/>", "&amp;", "&", "<?p ", "?>", "<!--", "é", "<"]],
    ['iconv -c -f UTF-16 -t GBK <<< "$1"', [..."a中😀\u0600"]],
  ];
  for (const [script, pieces] of subjects) {
    it(script, async () => {
      const [babble, box] = [babbler(pieces), await createSandbox()];
      for (let round = 0; round < 300; round++) {
        const args = [babble(8)];
        const { exitCode, stderr } = await box.exec(script, { args, timeoutMs: 5000 });
        assert.ok(exitCode <= 5 && !/panic|internal error/.test(stderr), JSON.stringify([args, exitCode, stderr]));
      }
      await box.close();
    });
  }
});
