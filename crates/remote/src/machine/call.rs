//! A caller's script on the machine. Closing a connection stops nothing there, so a stop is a program of its own.

use std::cell::Cell;
use std::time::Duration;

use sunaba_backend::posix::quote;
use sunaba_backend::{Cancel, Error, ErrorKind, Exec, FileKind, Output, Result, Stopped};

use super::{MAX_INLINE, Machine, Watch};
use crate::link::{Run, Size, Terminal};
use crate::runtime::{Patience, unique_name};

pub(super) const SUPERVISE: &str = include_str!("supervise.sh");
/// How long after its time limit the machine ends a call by itself, in case this process has died.
const ORPHAN_GRACE: Duration = Duration::from_secs(10);
/// How long the rest of the output may take after a stop.
const DRAIN_TIME: Duration = Duration::from_secs(10);

impl Machine {
    pub fn exec(&self, watch: &Watch<'_>) -> Result<Output> {
        let Watch { exec, collector, .. } = watch;
        let names = format!("id={} claim={}", unique_name(), quote(&self.scratch()));
        let limit = watch.time_left().map(|left| left.saturating_add(ORPHAN_GRACE));
        let program =
            format!("{names}\n{}\n(supervise); code=$?; rm -f \"$claim\"; exit $code", self.definitions(exec, limit)?);
        if !watch.begin() {
            return Ok(watch.never_started());
        }

        let (ended, unsent) = (Cancel::new(), Cell::new(false));
        let patience = Patience::new(&Cancel::new(), limit.map(|limit| limit.saturating_add(DRAIN_TIME)));
        let stop = || self.query(&format!("{names}\n{SUPERVISE}\nstop"))?.success("stop the command");
        let stopper = || {
            let cause = watch.await_cause()?;
            let stopped = stop();
            if stopped.is_err() || ended.sleep(DRAIN_TIME) {
                patience.cancel.cancel();
            }
            Some((cause, stopped))
        };
        let (result, stopping) = std::thread::scope(|scope| {
            let watcher = std::thread::Builder::new().name("sunaba-stop".to_owned()).spawn_scoped(scope, stopper)?;
            let run = Run { program: &program, login: true, patience: &patience, unsent: Some(&unsent) };
            let result = self.run(&run, &mut |stream, bytes| {
                if !collector.write(stream, bytes) {
                    watch.conclude(Some(Stopped::Output));
                }
            });
            ended.cancel();
            watch.conclude(None);
            Ok::<_, Error>((result, watcher.join().map_err(|_| Error::internal("the watcher of a call panicked"))?))
        })?;
        match (result, stopping) {
            (Ok(code), None) => Ok(collector.finish(code, None)),
            (Err(_), Some(_)) if unsent.get() => Ok(watch.never_started()),
            (Err(error), None) if unsent.get() => {
                Err(Error { message: format!("the command was not sent: {}", error.message), ..error })
            }
            (Ok(_), Some((cause, _))) | (_, Some((cause, Ok(_)))) => Ok(collector.finish(0, Some(cause))),
            (Err(_), Some((_, Err(error)))) => Err(outcome_unknown(error, false)),
            (Err(error), None) if matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Api) => {
                Err(outcome_unknown(error, stop().is_ok()))
            }
            (Err(error), None) => Err(error),
        }
    }

    /// What `supervise` needs in order to run `exec`, apart from `id` and `claim`.
    pub(super) fn definitions(&self, exec: &Exec, limit: Option<Duration>) -> Result<String> {
        exec.check_for_process()?;
        let setup = self.setup(exec.cwd.as_deref(), &exec.env)?;
        let input = match &exec.stdin[..] {
            [] => "exec </dev/null".to_owned(),
            data => format!("exec <{0} && rm -f {0}", quote(&self.stash(data)?)),
        };
        let script = match &exec.script {
            script if script.len() <= MAX_INLINE => script.clone(),
            script => {
                let path = self.scratch_script(script)?;
                format!(". {}", quote(&path))
            }
        };
        let args: String = exec.args.iter().map(|arg| format!(" {}", quote(arg))).collect();
        let limit = limit.map(|limit| format!("{:.3}", limit.as_secs_f64())).unwrap_or_default();
        Ok(format!(
            "limit={limit}\ncall() {{\n{input} || exit 126\n{setup}\nexec \"$BASH\" -c -- {} bash{args}\n}}\n{SUPERVISE}",
            quote(&script)
        ))
    }

    /// A file with a script that is too long for an argument. It removes itself, without moving any line.
    fn scratch_script(&self, script: &str) -> Result<String> {
        self.stash(format!("/bin/rm -f \"$BASH_SOURCE\"; {script}").as_bytes())
    }

    /// Commands that enter the directory and set the variables. Builtins, so that no value is in any argv.
    fn setup(&self, cwd: Option<&str>, env: &[(String, String)]) -> Result<String> {
        if let Some(cwd) = cwd
            && self.stat(cwd, true)?.kind != FileKind::Directory
        {
            return Err(Error::fs("ENOTDIR", "chdir", cwd));
        }
        let mut setup = format!("cd -- {} || exit 126", quote(&cwd.map_or(self.cwd.clone(), |cwd| self.absolute(cwd))));
        for (name, value) in self.env.iter().chain(env) {
            let word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !word || !name.starts_with(|first: char| !first.is_ascii_digit()) || value.contains('\0') {
                return Err(Error::validation(format!("the variable {name:?} cannot be set on a remote machine"))
                    .with_hint("Names are letters, digits and '_', and a value holds no NUL."));
            }
            setup += &format!("\nexport {name}={}", quote(value));
        }
        Ok(setup)
    }

    pub fn terminal(&self, size: Size) -> Result<Box<dyn Terminal>> {
        let path = quote(&self.stash(self.setup(None, &[])?.as_bytes())?);
        self.link.terminal(&format!(". {path}; /bin/rm -f {path}"), size)
    }
}

fn outcome_unknown(error: Error, stopped: bool) -> Error {
    let now = if stopped { "It is not running now" } else { "It may still be running" };
    let message = format!("the outcome of the command is unknown: {}", error.message);
    Error::new(error.kind, message).with_hint(format!("{now}. Look at what it did before you run it again."))
}
