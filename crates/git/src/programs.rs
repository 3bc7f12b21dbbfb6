//! Hooks, editors, aliases and filters, which run as commands of the sandbox.

use sunaba_process::{Handle, OpenOptions};
use sunaba_vfs::Access;

use crate::lock::Temporary;
use crate::prelude::*;

/// How to run a program. It starts at the top of the work tree.
#[derive(Default)]
pub struct Run<'a> {
    pub env: &'a [(&'a str, &'a [u8])],
    /// In place of our standard input.
    pub input: Option<&'a [u8]>,
    /// In place of our standard output.
    pub output: Option<Handle>,
}

impl Repo {
    pub fn run_program(&self, args: Vec<Vec<u8>>, run: Run) -> Result<u8> {
        let mut child = self.process.fork();
        if let Some(top) = &self.top {
            child.chdir(top)?;
            child.env.set("PWD", path::trim_trailing_slashes(top));
        }
        if self.env("GIT_DIR").is_some() && self.exists() {
            child.env.set("GIT_DIR", &self.git_dir[..]);
        }
        child.env.set("GIT_PREFIX", &self.prefix[..]);
        run.env.iter().for_each(|(name, value)| child.env.set(name, *value));
        if let Some(input) = run.input {
            child.set_descriptor(0, Some(sunaba_vfs::bytes_file(input.to_vec())));
        }
        if let Some(output) = run.output {
            child.set_descriptor(1, Some(output));
        }
        let name = args[0].clone();
        let exit = child.run_program(args);
        self.process.check()?;
        self.store.rescan();
        Ok(exit.map_or_else(
            |errno| self.complain(&Error::Failed(127, cat!("cannot run ", name, ": ", errno))),
            |exit| exit.status(),
        ))
    }

    /// Runs a line of shell, with `args` after it.
    pub fn run_shell(&self, script: &[u8], args: &[&[u8]], run: Run) -> Result<u8> {
        let line = cat!(script, (!args.is_empty()).then_some(" \"$@\""));
        let start = [cat!("/bin/sh"), cat!("-c"), line, script.to_vec()];
        self.run_program(start.into_iter().chain(args.iter().map(|arg| arg.to_vec())).collect(), run)
    }

    /// A file that is gone when the command ends.
    pub fn scratch_file(&self, data: &[u8]) -> Result<Temporary> {
        let (file, stream) =
            Temporary::create(&self.process, crate::lock::unique_path(&self.process, b"/tmp", "git-"), 0o600)?;
        stream.write_all(data)?;
        Ok(file)
    }

    /// What a line of shell makes of `input`, if it succeeds.
    pub fn run_filter(&self, script: &[u8], args: &[&[u8]], input: &[u8]) -> Result<Option<Vec<u8>>> {
        let file = self.scratch_file(b"")?;
        let output = Some(self.process.fs().open_handle(&file.path, &OpenOptions::WRITE)?);
        let status = self.run_shell(script, args, Run { input: Some(input), output, ..Run::default() })?;
        Ok((status == 0).then(|| self.process.read_file(&file.path)).transpose()?)
    }

    pub fn hook_path(&self, name: &str) -> Vec<u8> {
        let directory = self
            .config()
            .get("core.hookspath")
            .map(|path| self.work_path(&crate::config::expand_home(&self.process, path)));
        cat!(directory.unwrap_or_else(|| self.git_path("hooks")), "/", name)
    }

    pub fn has_hook(&self, name: &str) -> bool {
        self.process.fs().access(&self.hook_path(name), Access::Execute).is_ok()
    }

    /// Runs a hook if there is one, and says whether all is well. Its output goes to standard error.
    pub fn hook_with(&self, name: &str, args: &[&[u8]], run: Run) -> Result<bool> {
        let path = self.hook_path(name);
        match self.process.fs().access(&path, Access::Execute) {
            Ok(()) => {}
            Err(Errno::EACCES) if self.wants_advice("ignoredHook") => {
                self.hint(&cat!(
                    "The '",
                    self.shown_path(&path),
                    "' hook was ignored because it's not set as executable."
                ));
                self.hint(b"You can disable this warning with `git config advice.ignoredHook false`.");
                return Ok(true);
            }
            Err(_) => return Ok(true),
        }
        let args = [self.shown_path(&path)].into_iter().chain(args.iter().map(|arg| arg.to_vec())).collect();
        let run = Run {
            input: run.input.or(Some(b"")),
            output: run.output.or_else(|| self.process.descriptor(2).ok().cloned()),
            ..run
        };
        Ok(self.run_program(args, run)? == 0)
    }

    pub fn hook(&self, name: &str, args: &[&[u8]]) -> Result<bool> {
        self.hook_with(name, args, Run::default())
    }

    pub fn editor(&self) -> Option<Vec<u8>> {
        let config = self.config();
        self.env("GIT_EDITOR")
            .or(config.get("core.editor"))
            .or(self.env("VISUAL"))
            .or(self.env("EDITOR"))
            .map(<[u8]>::to_vec)
    }

    /// The editor for the list of a rebase.
    pub fn sequence_editor(&self) -> Option<Vec<u8>> {
        let config = self.config();
        self.env("GIT_SEQUENCE_EDITOR").or(config.get("sequence.editor")).map(<[u8]>::to_vec).or_else(|| self.editor())
    }

    /// Lets `editor` change a file. With none set the file stays as it is, since there is no terminal to ask.
    pub fn edit_with(&self, editor: Option<Vec<u8>>, file: &[u8]) -> Result {
        match editor.filter(|editor| editor != b":") {
            Some(editor) if self.run_shell(&editor, &[file], Run::default())? != 0 => {
                fail!(1, "there was a problem with the editor '", editor, "'")
            }
            _ => Ok(()),
        }
    }

    /// Writes a file of the repository, lets the editor change it, and reads it back.
    pub fn edit_state(&self, name: &str, text: &[u8]) -> Result<Vec<u8>> {
        self.write_state(name, text)?;
        self.edit_with(self.editor(), &self.git_path(name))?;
        Ok(self.read_state(name)?.unwrap_or_default())
    }
}
