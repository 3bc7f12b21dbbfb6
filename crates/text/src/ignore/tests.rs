use super::{Dialect, Rules, Stack};

fn git(text: &[u8]) -> Rules {
    Rules::parse(text, Dialect::Git, false)
}

fn random_text(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
    (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join("/")
}

fn reference(parts: &[&str], names: &[&str]) -> bool {
    match parts {
        [] => names.is_empty(),
        ["**"] => !names.is_empty(),
        ["**", rest @ ..] => (0..=names.len()).any(|skipped| reference(rest, &names[skipped..])),
        [part, rest @ ..] => {
            names.first().is_some_and(|name| *part == "*" || part.contains(name)) && reference(rest, &names[1..])
        }
    }
}

#[test]
fn agrees_with_exhaustive_search() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let pattern = random_text(&mut random, &["a", "b", "*", "**", "**", "{a,{b,d}}"]);
        let path = random_text(&mut random, &["a", "b", "c"]);
        let expected = reference(&pattern.split('/').collect::<Vec<_>>(), &path.split('/').collect::<Vec<_>>());
        let rules = Rules::parse(format!("/{pattern}").as_bytes(), Dialect::Ripgrep, false);
        assert_eq!(rules.matched(path.as_bytes(), false).is_some(), expected, "{pattern} on {path}");
    }
}

#[test]
fn reads_patterns_as_git_does() {
    let table: &[(&[u8], &[u8], bool)] = &[
        (b"{a,b}", b"a", false),
        (b"{a,b}", b"d/{a,b}", true),
        (b"/a[!x]b", b"a/b", false),
        (b"a[!x]b", b"a-b", true),
        (b"[\\]x]", b"]", true),
        (b"[\\!x]", b"!", true),
        (b"[z-a]", b"z", true),
        (b"[a-c-]", b"-", true),
        (b"[[:digit:]x]", b"7", true),
        (b"[a", b"[a", false),
        (b"a\\", b"a", false),
        (b"a/***/b", b"a/x/y/b", true),
        (b"a\\  ", b"a ", true),
        (b"a\t", b"a", false),
        (b"\\#a", b"#a", true),
        (b"a/", b"a", false),
        (b"\xef\xbb\xbfa\r\n", b"a", true),
        (b"\xb1\xa8*", b"d/\xb1\xa8\xb8\xe6", true),
    ];
    for &(pattern, path, expected) in table {
        assert_eq!(git(pattern).matched(path, false).is_some(), expected, "{}", pattern.escape_ascii());
    }
}

#[test]
fn names_the_file_line_and_pattern() {
    let mut stack = Stack::default();
    stack.push(b".gitignore", b"", git(b"# logs\n*.log  \n"));
    stack.push(b"a/.gitignore", b"a", git(b"!keep.log\n"));
    let found = |path: &[u8]| stack.matched(path, false).map(|it| (it.source, it.rule.line, &it.rule.pattern[..]));
    assert_eq!(found(b"ab/keep.log"), Some((&b".gitignore"[..], 2, &b"*.log"[..])));
    assert_eq!(found(b"a/keep.log"), Some((&b"a/.gitignore"[..], 1, &b"!keep.log"[..])));
    assert_eq!(found(b"a/b"), None);
}

#[test]
fn a_bad_line_costs_only_itself() {
    let many: String = (0..5000).map(|number| format!("*.x{number}\n")).collect();
    let rules = Rules::parse(format!("{{a\n{many}!b.x1").as_bytes(), Dialect::Ripgrep, false);
    assert_eq!(rules.problems.iter().map(|problem| problem.line).collect::<Vec<_>>(), [1]);
    assert_eq!([b"a.x1", b"b.x1"].map(|path| rules.verdict(path, false)), [Some(true), Some(false)]);
}
