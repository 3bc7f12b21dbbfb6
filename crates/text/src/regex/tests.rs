use super::*;

fn groups(dialect: Dialect, pattern: &str, subject: &str) -> Option<Vec<String>> {
    let regex = Regex::new(pattern.as_bytes(), dialect).unwrap();
    let captures = regex.captures(subject.as_bytes()).unwrap()?;
    let text = |group| String::from_utf8_lossy(captures.text(group, subject.as_bytes())).into_owned();
    Some((0..=regex.group_count()).map(text).collect())
}

#[test]
fn finds_what_gnu_finds() {
    let cases: &[(Dialect, &str, &str, &[&str])] = &[
        (Dialect::Extended, "a|ab|abc", "xabcd", &["abc"]),
        (Dialect::Extended, "(a|ab)(c|bcd)", "abcd", &["abcd", "a", "bcd"]),
        (Dialect::Extended, "a?(ab)?", "ab", &["ab", "ab"]),
        (Dialect::Extended, "(a*)*", "aab", &["aa", "aa"]),
        (Dialect::Extended, "[[:alpha:]]+", "1中é2", &["中é"]),
        (Dialect::Basic, r"\(.\)\1", "abccd", &["cc", "c"]),
        (Dialect::Basic, r"*a\{2\}^$b", "*aa^$b", &["*aa^$b"]),
        (Dialect::Egrep, "a{1", "a{1", &["a{1"]),
        (Dialect::Awk, r"\y[\]\t]+", "a]\t", &["]\t"]),
        (Dialect::Emacs, r"\(a\|b\)+{", "ab{", &["ab{", "b"]),
        (Dialect::Perl, r"a|ab", "ab", &["a"]),
        (Dialect::Perl, r"(?<=id=)\d+?(?!\d)", "7 id=42;", &["42"]),
        (Dialect::Perl, r"(?i)K=\K\w+", "k=v1", &["v1"]),
        (Dialect::Perl, r"\((?:[^()]++|(?R))*\)", "f(a(b)c))", &["(a(b)c)"]),
        (Dialect::Perl, r#""[^"]*"(*SKIP)(*F)|\w+"#, r#""a b" c"#, &["c"]),
        (Dialect::Oniguruma, r"(?<word>\w+)$", "é中\n", &["é中", "é中"]),
    ];
    for &(dialect, pattern, subject, expected) in cases {
        assert_eq!(groups(dialect, pattern, subject).unwrap_or_default(), expected, "{pattern}");
    }
}

#[test]
fn hard_patterns_finish_or_say_so() {
    let subject = "a".repeat(300);
    assert_eq!(groups(Dialect::Extended, "(a*)*b", &subject), None);
    assert_eq!(groups(Dialect::Extended, "(a|aa)+a?a?a?b", &subject), None);
    assert_eq!(Regex::new("(".repeat(9999).as_bytes(), Dialect::Extended).err(), Some(Error::TooBig));
    assert_eq!(Regex::new(b"(((ab){999}){999}){999}", Dialect::Extended).err(), Some(Error::TooBig));
    assert_eq!(Regex::new(b"(?R)", Dialect::Perl).unwrap().is_match(b"a"), Err(Error::TooComplex));
}

fn random_text(rng: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn the_machine_agrees_with_the_straight_try_and_the_automaton() {
    let pieces = [
        "a", "b", "é", ".", "[ab]", "[^a]", "(", ")", "|", "*", "+", "?", "{2}", "{0,2}", "^", "$", r"\b", r"\1",
        "(a|ab)",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let pattern = random_text(&mut rng, &pieces, 7);
        let compile = || Regex::compile(&[pattern.as_bytes()], Dialect::Extended.into());
        let (Ok(mut cold), Ok(hot)) = (compile(), compile()) else { continue };
        if let (Engine::General(cold), Engine::General(hot)) =
            (&mut Arc::get_mut(&mut cold.0).unwrap().engine, &hot.0.engine)
        {
            cold.is_straight = false;
            cold.automaton.get_or_init(|| None);
            hot.work.store(AUTOMATON_COST, Ordering::Relaxed);
        }
        for _ in 0..8 {
            let subject = random_text(&mut rng, &["a", "b", "é", " "], 8);
            let slots = |regex: &Regex| regex.captures(subject.as_bytes()).unwrap().map(|captures| captures.slots);
            assert_eq!(slots(&cold), slots(&hot), "{pattern} on {subject}");
        }
    }
}

#[test]
fn no_pattern_panics() {
    let pieces = [
        "\\", "[", "]", "(", ")", "{", "}", "?", "*", "+", "|", "^", "$", "-", ":", ",", ".", "=", "<", ">", "!", "1",
        "0", "a", "k", "g", "p", "x", "Q", "E", "K", "R", "é", "(?", "[:", ":]", "\n",
    ];
    let dialects = [Dialect::Basic, Dialect::Egrep, Dialect::Awk, Dialect::Emacs, Dialect::Perl, Dialect::Oniguruma];
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..40_000 {
        let mut pattern = random_text(&mut rng, &pieces, 8).into_bytes();
        pattern.truncate(rng.usize(1..20));
        let options =
            Options { bytes: rng.bool(), ignore_case: rng.bool(), ..dialects[rng.usize(..dialects.len())].into() };
        let subject = b"a1\xc3\xa9\xff(a\n";
        if let Ok(regex) = Regex::new(&pattern, options) {
            assert!(regex.matches(subject).flatten().all(|span| subject.get(span).is_some()));
        }
    }
}

#[test]
fn a_long_list_of_words_matches_as_its_alternation_does() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..60 {
        let words: Vec<_> = (0..70).map(|_| format!("a{}", random_text(&mut rng, &["a", "b", "c", "-"], 5))).collect();
        let extent = [Extent::Anywhere, Extent::Word, Extent::Whole][rng.usize(..3)];
        let options =
            Options { extent, ignore_case: rng.bool(), lines: Lines::Separate(b'\n'), ..Dialect::Egrep.into() };
        let list = Regex::any_of(&words.iter().map(String::as_bytes).collect::<Vec<_>>(), options).unwrap();
        assert!(matches!(list.0.engine, Engine::Words(_)));
        let alternation = Regex::new(words.join("|").as_bytes(), options).unwrap();
        let subject = random_text(&mut rng, &["a", "a", "B", "b", "c", "-", "\n"], 200).into_bytes();
        assert!(list.matches(&subject).eq(alternation.matches(&subject)));
        assert_eq!(list.find_line(&subject, 0), alternation.find_line(&subject, 0));
    }
}
