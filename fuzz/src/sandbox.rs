//! A sandbox with tight limits, and nothing of the host.

use std::time::Duration;

use sunaba_backend::{Backend, Exec, Result, WriteOptions};
use sunaba_local::inprocess::{InProcess, Options};
use sunaba_vfs::Image;

use crate::input::Input;

pub(crate) const MEMORY: u64 = 16 << 20;

/// Short while fuzzing, since many inputs loop. A kept input gets the time to reach its fault on a busy machine.
const TIME: Duration = Duration::from_millis(if cfg!(feature = "libfuzzer") { 100 } else { 10_000 });

pub(crate) struct Sandbox(InProcess);

impl Sandbox {
    pub fn new(image: Option<Image>) -> Result<Self> {
        let options = Options {
            cwd: "/home/workspace".into(),
            env: Vec::new(),
            image,
            mounts: Vec::new(),
            switches: Default::default(),
            programs: Default::default(),
            approver: None,
            extensions: Vec::new(),
            max_memory_bytes: MEMORY,
            max_file_system_bytes: 2 << 20,
            max_processes: 8,
        };
        InProcess::new(options).map(Self)
    }

    /// A sandbox in which `script` has run.
    pub fn prepared(script: &str) -> Self {
        let sandbox = Self::new(None).unwrap();
        let output = sandbox.0.exec(&Exec::new(script)).unwrap();
        assert_eq!(output.exit_code, 0, "{}", String::from_utf8_lossy(&output.stderr));
        sandbox
    }

    pub fn capture(&self) -> Image {
        self.0.capture()
    }

    /// Runs `script` among the files of `input`, whose head is in `/tmp/head`.
    pub fn run(&self, script: &str, input: &Input) {
        let mut exec = Exec { timeout: Some(TIME), max_output_bytes: Some(64 << 10), ..Exec::new(script) };
        self.write("/tmp/head", &input.head);
        for (name, data) in &input.files {
            if name == "-" {
                exec.stdin = data.clone();
            } else {
                self.write(name, data);
            }
        }
        // A snapshot may lack the working directory, which is an error and no finding.
        drop(self.0.exec(&exec));
    }

    /// Writes a file if it can: an input may give any name.
    pub fn write(&self, path: &str, data: &[u8]) {
        if let Some((folder, _)) = path.rsplit_once('/') {
            drop(self.0.mkdir(folder, true));
        }
        // git's objects are read-only.
        drop(self.0.chmod(path, 0o644));
        drop(self.0.write_file(path, data, WriteOptions::default()));
    }
}
