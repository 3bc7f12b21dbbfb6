//! Seeded random scripts: none may panic, and what parses must print as text that parses to the same.

mod support;

use std::time::Duration;

use support::{bash, call, system};

const SYNTAX: &str = "a b x 1 0 -1 é \\ \\\n \n ; ;; & && | || ( ) (( )) { } [[ ]] [ ] ' \" ` $ $( $(( ${ $' $[ <( < > >& <<E \nE\n <<< \
    = += =( [@] [*] # ## % / // : :- := @Q ^ , .. ~ * ? @( ! + - =~ if then else fi for in do done case esac f() time $@ $x \"$@\" ${a[ ${# ${!";
const ARITHMETIC: &str = "a b a[ ] 0 1 9 63 64 9223372036854775807 0x 2# ( ) + - * / % ** << >> < == ! ~ & && || ? : , = += /= ++ -- $x $e ' \"";
const ARGUMENTS: &str = "-a -A -n -N -d -i -r -p -f -v -t -u -s -c -l -o -O -x -g +x -- - '' 0 1 -1 +1 3 99999999999999999999 9223372036854775807 \
    a x m a[1] a[-9] a[@] m[k] a=1 a+=2 a=(1) x=a m=([k]=v) é %s %*d %.3q %(%F)T %b \\\\ \\\\c % %1 / .. ! = -eq '(' ')' ] EXIT";
const PRELUDE: &str =
    "shopt -s extglob expand_aliases; alias b='a '; a=(1 '' é); declare -A m; x=é1 e=1+; set -- p ''\n";

fn soup(random: &mut fastrand::Rng, tokens: &str, blanks: f32) -> String {
    let tokens: Vec<&str> = tokens.split(' ').filter(|token| !token.is_empty()).collect();
    (0..random.usize(1..10))
        .flat_map(|_| [tokens[random.usize(..tokens.len())], if random.f32() < blanks { " " } else { "" }])
        .collect()
}

/// Runs each script, and lets `check` see it with its output.
fn survive(rounds: usize, mut script: impl FnMut(&mut fastrand::Rng) -> String, check: impl Fn(&str, &str)) {
    let (system, mut random) = (system(None), fastrand::Rng::with_seed(7));
    for _ in 0..rounds {
        let script = format!("{PRELUDE}{}", script(&mut random));
        let (output, status) = call(&system, Duration::from_millis(500), |process| bash(process, script.as_bytes()));
        assert!(status != 134 && !output.contains("internal error"), "{script}\n{output}");
        check(&script, &output);
    }
}

#[test]
fn syntax() {
    survive(4000, |random| soup(random, SYNTAX, 0.4), |_, _| {});
}

#[test]
fn parameter_expansions() {
    let heads = ["a", "x", "m", "@", "1", "#a", "!x", "a[@]", "u"];
    survive(
        2000,
        |random| format!("echo ${{{}{}}}", heads[random.usize(..heads.len())], soup(random, SYNTAX, 0.0)),
        |_, _| {},
    );
}

#[test]
fn arithmetic() {
    survive(2000, |random| format!("echo $(( {} ))", soup(random, ARITHMETIC, 0.3)), |_, _| {});
}

#[test]
fn builtins() {
    let names: Vec<&str> = sunaba_shell::builtin_names().filter(|name| *name != "kill").collect();
    survive(
        4000,
        |random| {
            format!("f() {{ {} {} <<<'a\\ é:'; }}; f", names[random.usize(..names.len())], soup(random, ARGUMENTS, 1.0))
        },
        |_, _| {},
    );
}

#[test]
fn printed_functions_read_back() {
    fn command(random: &mut fastrand::Rng, depth: u32) -> String {
        const LEAVES: [&str; 6] =
            ["a 'b c' >f", "x=(1 2) y", "[[ a && ! b ]]", "((x++))", "a 2>&1 <<<$(b)", "cat <<E >g"];
        const FORMS: [&str; 10] = [
            "{ @\n}",
            "(@\n)",
            "if @\nthen @\nelif @\nthen @\nfi",
            "while @\ndo @\ndone",
            "for i in 1; do @\ndone",
            "case a in b) @\n;; c) esac",
            "{ @\n} | { @\n}",
            "{ @\n} && { @\n}",
            "{ { @\n} & @\n}",
            "g() { @\n}",
        ];
        if depth == 0 || random.u8(..4) == 0 {
            return LEAVES[random.usize(..LEAVES.len())].replace(">g", ">g\n$x\nE");
        }
        let mut pieces = FORMS[random.usize(..FORMS.len())].split('@');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| text + " " + &command(random, depth - 1) + piece)
    }
    survive(
        300,
        |random| {
            format!(
                "f() {{ {}\n}}\none=$(declare -f f); eval \"$one\"; [[ $one == \"$(declare -f f)\" ]] && echo same || echo \"$one\"",
                command(random, 3)
            )
        },
        |script, output| assert_eq!(output, "same\n", "{script}"),
    );
}
