//! `python3` and `pip`: CPython compiled to WebAssembly, on the sandbox's files, processes and network.
//!
//! The build step (`build/`) links CPython with our C code (`guest/c`), compiles it to machine code, and saves its
//! memory after start-up, with our Python code (`guest/python`) and the common modules imported. A command maps that
//! image copy-on-write and calls into it, so it pays only for the pages that it touches.
//!
//! `host` has the functions that the module imports, and `calls` answers what Python code asks for directly.

mod bytecode;
mod calls;
mod host;
mod interpreter;
mod kernel;
mod library;
mod packages;
mod processor;
mod runtime;
mod scheduler;
mod thread;
mod thread_time;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sunaba_process::{Command, Failure, HostProgram, Opt, Outcome, Process, System};

pub use self::packages::COMMANDS as PACKAGE_COMMANDS;

/// CPython's release, such as 3.13.5.
const RELEASE: &str = include_str!("../build/version.txt");

/// A sandbox's extension for Python.
#[derive(Debug)]
pub struct Settings {
    /// The host folder that holds what the build step made. Its machine code is trusted as the addon is.
    pub runtime: PathBuf,
    /// The same of `sunaba-python-packages`, whose interpreter then runs in place of the plain one.
    pub packages: Option<PathBuf>,
    /// The package index that pip uses.
    pub index: Option<String>,
}

/// Gives a sandbox that has [`Settings`] the standard library and the packages, read-only. Nothing is loaded before its first use.
pub fn mount_library(system: &System) -> sunaba_vfs::Result<()> {
    let Some(settings) = system.extensions.iter().find_map(|extension| extension.downcast_ref::<Settings>()) else {
        return Ok(());
    };
    let mount = |target: &str, runtime: &Path, name| {
        system.fs.mount_read_only(target.as_bytes(), Arc::new(library::Folder::top(runtime.into(), name)))
    };
    let version = RELEASE.rsplit_once('.').map_or(RELEASE, |parts| parts.0);
    mount(&format!("/usr/lib/python{version}"), &settings.runtime, None)?;
    let Some(packages) = &settings.packages else { return Ok(()) };
    mount("/usr/lib/python3/site-packages", packages, Some("site-packages"))?;
    mount("/usr/share/fonts", packages, Some("fonts"))
}

const PYTHON: Command = Command::new(
    "python3",
    "Run a Python program with CPython.",
    "[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARG]...",
    |process| run(process, process.args().to_vec()),
)
.options(&[
    Opt::value("c", "", "CODE", "run CODE"),
    Opt::value("m", "", "MODULE", "run MODULE as a script"),
    Opt::flag("b", "", "warn when bytes are mixed with text; twice: fail"),
    Opt::flag("B", "", "write no .pyc files"),
    Opt::flag("E", "", "ignore the PYTHON* variables"),
    Opt::flag("i", "", "afterwards, run statements from standard input"),
    Opt::flag("I", "", "isolate: -E and -P"),
    Opt::flag("O", "", "drop assert statements; twice: docstrings too"),
    Opt::flag("P", "", "keep the program's folder out of sys.path"),
    Opt::flag("S", "", "keep installed packages out of sys.path"),
    Opt::flag("u", "", "do not buffer output"),
    Opt::flag("v", "", "trace imports"),
    Opt::flag("V", "version", "print the version"),
    Opt::value("W", "", "FILTER", "add a warnings filter"),
    Opt::flag("x", "", "skip the first line of FILE"),
    Opt::value("X", "", "OPTION", "set an entry of sys._xoptions"),
])
.differences(&[
    "The only packages with native code are those of sunaba-python-packages: numpy, pandas, matplotlib, Pillow, lxml.",
    "ctypes loads no libraries, and there is no tkinter or curses.",
    "Threads run one at a time. multiprocessing and process pools work, but there is no os.fork or shared memory.",
    "Sockets reach the sandbox's own servers. Outside it they carry only HTTP and HTTPS, under the network policy.",
    "The hash seed is always 0.",
]);

const PIP: Command = Command::new("pip", "Install Python packages.", "COMMAND [OPTION]... [PACKAGE]...", |process| {
    launch(process, [&b"-m"[..], b"pip"], 1)
})
.verbatim()
.differences(&[
    "It is the real pip, but native code cannot be installed. A wheel that only has a speed-up is installed without it.",
    "The default index is the one that the operator configured, and there may be none.",
    "With no index, a project is built with the backend that is installed, as with --no-build-isolation.",
]);

/// The program for one of a package's console scripts. `entry` is as in `entry_points.txt`: `module:function`.
pub fn console_script(entry: &str) -> HostProgram {
    const LAUNCHER: &[u8] =
        b"import pkgutil, sys; entry, *sys.argv = sys.argv[1:]; sys.exit(pkgutil.resolve_name(entry)())";
    let entry = entry.to_owned();
    Arc::new(move |process| launch(process, [b"-c", LAUNCHER, entry.as_bytes()], 0))
}

/// Runs `python3 -P` with `words`, and then the command line after its first `skipped` words.
fn launch<const N: usize>(process: &mut Process, words: [&[u8]; N], skipped: usize) -> Outcome {
    let words = [&b"python3"[..], b"-P"].into_iter().chain(words).map(<[u8]>::to_vec);
    run(process, words.chain(process.args().iter().skip(skipped).cloned()).collect())
}

/// The commands of this crate.
pub static COMMANDS: &[Command] =
    &[PYTHON, PYTHON.alias("python", "The same as python3."), PIP, PIP.alias("pip3", "The same as pip.")];

fn run(process: &mut Process, arguments: Vec<Vec<u8>>) -> Outcome {
    let settings =
        process.extension::<Settings>().ok_or_else(|| Failure::new("Python is not set up in this sandbox"))?;
    let runtime = runtime::Runtime::get(settings.packages.as_ref().unwrap_or(&settings.runtime))?;
    interpreter::Interpreter::run(runtime, process, arguments)
}
