//! Replays the inputs that once found a fault. Only a build with overflow checks sees them all.

#![allow(clippy::disallowed_methods, reason = "the inputs are files of the repository")]

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use sunaba_fuzz::findings::first_panic;
use sunaba_fuzz::targets::ALL;

/// Far above the sandbox's limit, so that only a call that ignores it takes so long.
const PATIENCE: Duration = Duration::from_secs(60);

#[test]
fn kept_inputs_find_nothing() {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let (kept, mut failures) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("kept"), Vec::new());
    for folder in list(&kept) {
        let &(_, target) = ALL.iter().find(|(name, _)| folder.ends_with(name)).expect("a folder is named for a target");
        for file in list(&folder) {
            // The last line of the output then names the input that aborted.
            println!("{}", file.display());
            let (input, (sender, receiver)) = (fs::read(&file).unwrap(), mpsc::channel());
            thread::spawn(move || sender.send(first_panic(target, &input)));
            let panic = receiver.recv_timeout(PATIENCE).expect("the call outlived its limit");
            failures.extend(panic.map(|panic| (file, panic)));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
