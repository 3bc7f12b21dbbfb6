import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { sandbox } from "./support/fixtures.mjs";

/** For each small language: how a text is given to it, and the pieces that random texts are made of. */
const LANGUAGES = [
  ['sed -n "$1" f', "s / / a \\ [ ] { } ; \n p 1 , $ ! y # i c = ~ + & x41 é l 0 [: M"],
  ['grep -oP -- "$1" f', "( ) (? < > = ! [ ] \\ p { } 1 k g R | * + ? a é K ^ -"],
  ['tr -- "$1" "$1" <f', "[ ] : = * - \\ 4 0 a z upper 99999999999999999999"],
  ['sort --debug -k "$1" f', "1 2 0 . , b n V g h M r 99999999999999999999"],
  ['cut -f "$1" f; cut --complement -b "$1" f', "1 3 0 - , 18446744073709551614 x"],
  ['expand -t "$1" f; unexpand -t "$1" f', "1 , ,3 0 / + x"],
  ['od -t "$1" f', "a c d f x z L C 1 2 16 3"],
  ['seq -f "$1" 2; numfmt --format="$1" 2', "% % f g a . 1 0 - ' # * L"],
  ['numfmt --from=auto --to=si -- "$1"', "1 9999999999999 . - K i Y"],
  ["set -f; expr $1", "\t( \t) \t1 \t+ \t: \t/ \t0 \tsubstr \tindex \té \t|"],
  ["set -f; csplit -s f $1", "\t1 \t3 \t/a/ \t%b% -1 +2 \t{*} \t{2}"],
  ["set -f; pr $1 f f", "\t-2 \t-m \t-a \t-n \t-l1 \t-l11 \t-w3 \t-d \t-J \t-s \t-e \t-i \t+2"],
  ["set -f; column $1 f", "\t-t \t-c3 \t-W1 \t-T2 \t-H1 \t-O2,2 \t-r1\t-i1\t-p2 \t-J\t-Na,b,c \t-L \t-x"],
];

describe("the text commands", () => {
  for (const [script, alphabet] of LANGUAGES) {
    it(`survive random input to ${script}`, async (t) => {
      const box = await sandbox(t, { files: { f: "a\tb 1\n\n世界\f a\bé\n b" } });
      const pieces = alphabet.split(" ");
      let seed = 1;
      const below = (count) => {
        seed = (seed * 48271) % 2147483647;
        return seed % count;
      };
      for (let turn = 0; turn < 150; turn++) {
        const text = Array.from({ length: 1 + below(6) }, () => pieces[below(pieces.length)]).join("");
        const { stderr, stopped } = await box.exec(script, { args: [text] });
        assert.doesNotMatch(stderr, /internal error/, text);
        assert.ok(!stopped, text);
      }
    });
  }

  it("stop at the deadline within one match", async (t) => {
    const box = await sandbox(t, { files: { a: "a".repeat(1_000_000) } });
    for (const script of ["grep -oP 'a(?=a*$)' a", "shopt -s extglob; [[ $(<a) == *(a)!(b)c ]]"]) {
      assert.equal((await box.exec(script, { timeoutMs: 100 })).stopped, "timeout", script);
    }
  });

  it("leave a file whole when sed -i is killed", async (t) => {
    const box = await sandbox(t, { files: { f: "old\n" } });
    assert.equal((await box.exec("sed -i 's/old/new/p;:a;ba' f", { timeoutMs: 100 })).stopped, "timeout");
    assert.equal((await box.exec("ls -A; cat f")).stdout, "f\nold\n");
  });
});
