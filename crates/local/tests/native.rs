//! The native backend's process handling, and jobs and transfer over it.
#![cfg(target_os = "linux")]
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

use std::sync::Arc;
use std::time::Duration;

use sunaba_backend::jobs::{Cursor, Jobs, State};
use sunaba_backend::{Backend, Cancel, Exec, Stopped, transfer};
use sunaba_local::native::{Native, NativeOptions};

struct Scratch(Arc<Native>);

impl Scratch {
    fn new() -> Self {
        let cwd = std::env::temp_dir().join(format!("sunaba-native-{:x}", fastrand::u64(..)));
        Self(Arc::new(Native::new(NativeOptions { cwd: Some(cwd), ..NativeOptions::default() }).unwrap()))
    }

    fn stdout(&self, script: &str) -> String {
        String::from_utf8(self.0.exec(&Exec::new(script)).unwrap().stdout).unwrap()
    }

    fn assert_gone(&self, pids: &[u8]) {
        let pids = String::from_utf8_lossy(pids);
        assert!(!pids.is_empty());
        for pid in pids.split_whitespace() {
            let alive = || std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
            assert!((0..200).any(|_| !alive() || !Cancel::new().sleep(Duration::from_millis(25))), "{pid} survived");
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(self.0.cwd()).unwrap();
    }
}

#[test]
fn the_hosts_variables_stay_behind_and_stdin_is_closed() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert_eq!(Scratch::new().stdout("cat; echo ${CARGO_MANIFEST_DIR-unset} ${PATH:+path}"), "unset path\n");
}

#[test]
fn a_script_may_be_longer_than_an_argument() {
    assert_eq!(Scratch::new().stdout(&format!("# {}\necho end", "x".repeat(300_000))), "end\n");
}

#[test]
fn a_stop_kills_processes_that_left_the_group() {
    let host = Scratch::new();
    let cancel = Cancel::new();
    let script = "sleep 60 & a=$!; timeout 60 sleep 60 & b=$!; setsid sleep 60 & sleep .2; echo $a $b $!; wait";
    let exec =
        Exec { cancel: cancel.clone(), on_output: Some(Arc::new(move |_, _| cancel.cancel())), ..Exec::new(script) };
    let output = host.0.exec(&exec).unwrap();
    assert_eq!((output.exit_code, output.stopped), (130, Some(Stopped::Aborted)));
    host.assert_gone(&output.stdout);
}

#[test]
fn background_processes_end_with_their_call() {
    let host = Scratch::new();
    host.assert_gone(host.stdout("sleep 60 & echo $!; timeout 60 sleep 60 & echo $!; sleep .2").as_bytes());
}

#[test]
fn a_job_keeps_the_end_of_a_long_log() {
    let host = Scratch::new();
    let jobs = Jobs::new(host.0.clone());
    jobs.start(Some("long"), Exec::new("seq 1000000; echo '{\"ok\":1}'; exit 3")).unwrap();
    let receipt = jobs.wait("long", None, &Cancel::new()).unwrap();
    assert_eq!((receipt.state, receipt.exit_code), (State::Finished, Some(3)));
    assert_eq!(receipt.summary.as_deref(), Some("{\"ok\":1}"));
    let first = jobs.logs("long", Cursor::default(), None).unwrap();
    assert!(first.truncated && first.more);
    let tail = jobs.logs("long", Cursor::default(), Some(2)).unwrap();
    assert_eq!((&tail.stdout[..], tail.truncated, tail.more), (&b"1000000\n{\"ok\":1}\n"[..], false, false));

    jobs.start(Some("idle"), Exec::new("sleep 60")).unwrap();
    jobs.close();
    assert_eq!(jobs.status("idle").unwrap().state, State::Cancelled);
}

#[test]
fn a_pull_follows_no_link_on_the_host() {
    let host = Scratch::new();
    host.stdout("mkdir -p from/sub to outside; echo x > from/sub/f; ln -s ../outside to/sub");
    let error = transfer::pull(&*host.0, "from", &host.0.cwd().join("to"), &transfer::Options::default()).unwrap_err();
    assert!(error.message.contains("is a link"), "{error}");
    assert_eq!(host.stdout("ls -A outside"), "");
}
