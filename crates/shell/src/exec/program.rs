//! Finding and running programs.

use std::sync::Arc;

use sunaba_process::{Errno, Exit, Process, Signal};

use super::{Condition, Then};
use crate::options::Opt;
use crate::shell::{Run, Shell};
use crate::string::Str;
use crate::vars::name;

/// Where a program was last found.
#[derive(Clone)]
pub struct Hashed {
    pub path: Str,
    pub hits: u32,
}

impl Shell<'_> {
    pub fn search_path(&mut self) -> Str {
        self.setting(name!("PATH")).unwrap_or_default()
    }

    pub fn remember_program(&mut self, name: &Str, path: Str) {
        Arc::make_mut(&mut self.defined.hashed).insert(name.clone(), Hashed { path, hits: 0 });
    }

    pub fn count_hit(&mut self, name: &Str) {
        if let Some(hashed) = Arc::make_mut(&mut self.defined.hashed).get_mut(name) {
            hashed.hits = hashed.hits.saturating_add(1);
        }
    }

    /// The first file called `name` along `search_path`, executable or not.
    pub fn files_on_path<'a>(&'a self, name: &'a [u8], search_path: &'a [u8]) -> impl Iterator<Item = Str> + 'a {
        self.process.files_on_path(name, search_path).map(|(file, _)| Str::from(file))
    }

    /// The file that `name` runs. Failing an executable one, any file of that name, whose error says more.
    pub fn find_program(&mut self, name: &Str, search_path: Option<&[u8]>, remember: bool) -> Option<Str> {
        if name.contains(&b'/') {
            return Some(name.clone());
        }
        if let Some(path) =
            self.defined.hashed.get(name).filter(|_| search_path.is_none()).map(|hashed| hashed.path.clone())
            && (!self.options.has(Opt::CheckHash) || self.process.fs().metadata(&path).is_ok())
        {
            return Some(path);
        }
        let own_path = self.search_path();
        let directories = search_path.unwrap_or(&own_path);
        let Ok(path) = self.process.find_program(name, directories).map(Str::from) else {
            return self.files_on_path(name, directories).next();
        };
        if remember && search_path.is_none() && self.options.has(Opt::HashAll) {
            self.remember_program(name, path.clone());
        }
        Some(path)
    }

    pub fn run_program(&mut self, words: &[Str], search_path: Option<&[u8]>, then: Then) -> Run {
        self.reserve_copies(words)?;
        let name = &words[0];
        let Some(path) = self.find_program(name, search_path, then == Then::Continue) else {
            return self.not_found(words);
        };
        if then == Then::Continue {
            self.count_hit(name);
        }
        self.export_variables();
        if then == Then::End && self.nesting.subshell_level == 0 {
            self.pass_on_shell_level();
        }
        let args = words.iter().map(|word| word.to_vec()).collect();
        let mut refusal = None;
        let exec = |process: &mut Process| {
            process.env.set("_", &*path);
            process.exec_file(&path, args).inspect_err(|errno| refusal = Some(*errno)).unwrap_or(126)
        };
        let exit = if then == Then::End { Exit::Status(exec(self.process)) } else { self.process.fork().run(exec) };
        self.check()?;
        self.run_trap(Condition::Signal(Signal::CHLD))?;
        Ok(refusal.map_or_else(|| self.status_of(exit, words), |errno| self.cannot_run(&path, errno)))
    }

    /// The status of a child that the shell waited for. An unusual death is reported.
    pub(super) fn status_of(&self, exit: Exit, words: &[Str]) -> i32 {
        match exit {
            Exit::Status(_) | Exit::Signal(Signal::INT | Signal::PIPE) => {}
            Exit::Signal(Signal::TERM) => self.print_error(b"Terminated\n"),
            Exit::Signal(signal) => {
                self.report(format!("{:<24}{}", signal.description(), Str::join(words, b" ")).trim_end());
            }
        }
        exit.status().into()
    }

    /// Says why a file did not start, and gives the status.
    pub fn cannot_run(&self, path: &Str, errno: Errno) -> i32 {
        let reason = match (errno, self.process.fs().metadata(path)) {
            (_, Ok(file)) if file.is_dir() => Errno::EISDIR.message(),
            (Errno::ENOENT, Ok(_)) => "cannot execute: required file not found",
            (Errno::ENOEXEC, _) => "cannot execute binary file: Exec format error",
            _ => errno.message(),
        };
        self.report(format_args!("{path}: {reason}"));
        if errno == Errno::ENOENT { 127 } else { 126 }
    }

    fn not_found(&mut self, words: &[Str]) -> Run {
        let handler_name = Str::from("command_not_found_handle");
        if let Some(handler) = self.defined.functions.get(&handler_name).cloned() {
            let words = std::iter::once(&handler_name).chain(words).cloned().collect();
            return self.in_subshell(None, |shell| shell.call_function(&handler, words, false));
        }
        let name = &words[0];
        let shown = if sunaba_text::quote::is_printable(name) {
            name.clone()
        } else {
            crate::quote::spelled(sunaba_text::quote::push_ansi_c, name)
        };
        let reason = if self.search_path().is_empty() { Errno::ENOENT.message() } else { "command not found" };
        self.report(format_args!("{shown}: {reason}"));
        if let Some(hint) = self.process.absence_hint(name) {
            self.print_error(format!("{hint}\n").as_bytes());
        }
        Ok(127)
    }
}
