//! What an embedder uses: sessions, continuation lines and the approver.

mod support;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sunaba_shell::{Session, builtin_names, is_incomplete};
use support::{bash, call, system};

const PATIENCE: Duration = Duration::from_secs(30);

#[test]
fn a_session_keeps_its_state_between_calls() {
    let (system, mut session) = (system(None), Session::new());
    let mut run = |script: &str| call(&system, PATIENCE, |process| session.run(process, script.as_bytes()));
    run("cd /usr/bin; export e=1; a=(x y); f() { echo \"f $1\"; }; alias g='f g'; set -o pipefail; umask 077; false");
    let seen = run("echo $? $PWD ${a[1]}; g; bash -c 'echo $e; pwd'; umask; false | true");
    assert_eq!(seen, ("1 /usr/bin y\nf g\n1\n/usr/bin\n0077\n".into(), 1));
}

#[test]
fn a_session_outlives_errors_timeouts_and_exit() {
    let (system, mut session) = (system(None), Session::new());
    let mut run = |timeout, script: &str| {
        let result = call(&system, timeout, |process| session.run(process, script.as_bytes()));
        (result, session.has_exited())
    };
    assert_eq!(run(PATIENCE, "v=outer; trap 'echo bye' EXIT\nfi").0.1, 2);
    assert_eq!(run(Duration::from_millis(200), "f() { local v=inner; while :; do :; done; }; f").0.1, 137);
    assert_eq!(run(PATIENCE, "echo $v ${#FUNCNAME[@]}"), (("outer 0\n".into(), 0), false));
    assert_eq!(run(PATIENCE, "exit 3"), (("bye\n".into(), 3), true));
    assert_eq!(run(PATIENCE, "echo $v"), (("outer\n".into(), 0), false));
}

#[test]
fn a_session_takes_what_the_caller_changes() {
    let (system, mut session) = (system(None), Session::new());
    let mut run = |given: &str, script: &str| {
        call(&system, PATIENCE, |process| {
            process.env.set("V", given);
            session.run(process, script.as_bytes())
        })
        .0
    };
    assert_eq!(run("first", "echo $V; V=own"), "first\n");
    assert_eq!(run("first", "echo $V"), "own\n");
    assert_eq!(run("second", "echo $V"), "second\n");
}

#[test]
fn incomplete_commands_are_told_from_whole_and_wrong_ones() {
    for text in [
        "if a; then",
        "echo 'a",
        "a |",
        "a &&\n",
        "f() {",
        "cat <<E\nx\n",
        "echo $(a",
        "a=(1",
        "echo a\\\n",
        "[[ a",
        "case a in",
    ] {
        assert!(is_incomplete(text.as_bytes()), "{text:?}");
    }
    for text in ["", "echo a", "a &", "fi", "echo )", "cat <<E\nx\nE\n", "echo a\\\\\n", "# it's", "echo >", "# a\\\n"]
    {
        assert!(!is_incomplete(text.as_bytes()), "{text:?}");
    }
}

#[test]
fn the_approver_sees_builtins_and_may_refuse_them() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let system = system(Some(Arc::new(move |_, args| {
        log.lock().push(String::from_utf8_lossy(&args.join(&b' ')).into_owned());
        if args[0] == b"cd" { Err("stay here".into()) } else { Ok(()) }
    })));
    let (output, _) = call(&system, PATIENCE, |process| bash(process, b"d=/usr; builtin cd $d; echo $? $PWD"));
    assert_eq!(output, "cd: refused: stay here\n126 /\n");
    assert_eq!(seen.lock()[1..], ["builtin cd /usr", "cd /usr", "echo 126 /"]);
}

#[test]
fn every_builtin_is_found_and_has_help() {
    assert!(builtin_names().is_sorted());
    let system = system(None);
    for name in builtin_names() {
        let (output, _) =
            call(&system, PATIENCE, |process| bash(process, format!("type -t '{name}'; help -s '{name}'").as_bytes()));
        assert!(output.starts_with(&format!("builtin\n{name}: {name}")), "{output}");
    }
}
