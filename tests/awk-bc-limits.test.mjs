import assert from "node:assert/strict";
import { test } from "node:test";
import { createSandbox } from "sunaba";

async function run(script, limits) {
  const box = await createSandbox({ limits });
  try {
    return await box.exec(script);
  } finally {
    await box.close();
  }
}

for (const script of [
  "awk 'BEGIN { while (1); }'",
  "awk 'BEGIN { ARGC = 1e18 } 1'",
  "awk 'function spin() { for (;;); } BEGIN { a[1]; a[2]; asort(a, b, \"spin\") }'",
  "awk 'BEGIN { \"sleep 60\" | getline }'",
  "echo 'while (1) {}' | bc",
  "echo 'scale = 400000; a(1)' | bc -l",
]) {
  test(`the deadline stops ${script}`, async () => {
    assert.equal((await run(script, { timeoutMs: 100 })).stopped, "timeout");
  });
}

for (const program of [
  's = "x"; while (1) s = s s',
  "while (1) a[i++ 0.5]",
  "$1e12 = 1",
  "NF = 1e18",
  's = sprintf("%100000s", ""); gsub(/ /, s, s)',
  'split(sprintf("%2000000s", ""), a, "")',
  'OFS = sprintf("%100000s", ""); NF = 100000; print',
  "f() } function f() { f()",
]) {
  test(`the memory limit stops awk 'BEGIN { ${program} }'`, async () => {
    assert.equal((await run(`awk 'BEGIN { ${program} }'`, { maxMemoryBytes: 8 << 20 })).stopped, "memory");
  });
}

test("bc refuses what is too large or too deep, and goes on", async () => {
  const { stdout, stderr } = await run("printf '9^9^9\\ndefine f(x) { return f(x) }\\nf(1)\\n1\\n' | bc");
  assert.equal(stdout, "1\n");
  assert.match(stderr, /number too large.*\n.*maximum nesting depth/);
});

test("a failed edit in place leaves the file as it was", async () => {
  const { stdout } = await run("seq 3 > f; awk -i inplace '{ print 1 / (2 - $1) }' f; echo $?; ls; cat f");
  assert.equal(stdout, "2\nf\n1\n2\n3\n");
});
