//! A sandbox that has only the shell's own programs.

use std::sync::Arc;
use std::time::Duration;

use sunaba_process::{Approver, Call, Catalog, Limits, OpenOptions, Process, Registry, System};
use sunaba_vfs::FileSystem;

pub fn system(approver: Option<Approver>) -> Arc<System> {
    let registry = Registry::new(Arc::new(Catalog::new(sunaba_shell::COMMANDS)), Default::default());
    let mut system = System::new(FileSystem::new(16 << 20), Arc::new(registry), 32).expect("a system");
    system.approver = approver;
    Arc::new(system)
}

/// Runs `body` as one call, and gives its output, with errors mixed in, and its status.
pub fn call(system: &Arc<System>, timeout: Duration, body: impl FnOnce(&mut Process) -> u8) -> (String, u8) {
    let mut output = None;
    let exit = Call::new(system, Limits { timeout: Some(timeout), memory: 64 << 20 }).run(|process| {
        let options = OpenOptions { truncate: true, append: true, ..OpenOptions::READ_WRITE };
        let file = process.open(b"/.output", &options).expect("an output file").handle().clone();
        for (number, file) in [(0, sunaba_vfs::null()), (1, file.clone()), (2, file.clone())] {
            process.set_descriptor(number, Some(file));
        }
        output = Some(file);
        body(process)
    });
    let mut text = vec![0; 1 << 16];
    let length = output.expect("the call ran").read_at(&mut text, 0).expect("the output");
    (String::from_utf8_lossy(&text[..length]).into_owned(), exit.status())
}

pub fn bash(process: &mut Process, script: &[u8]) -> u8 {
    process
        .exec_file(b"/usr/bin/bash", vec![b"bash".to_vec(), b"-c".to_vec(), b"--".to_vec(), script.to_vec()])
        .expect("bash starts")
}
