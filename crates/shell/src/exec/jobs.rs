//! Background jobs and coprocesses.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sunaba_process::{Child, Disposition, Errno, Handle, Process, Signal};

use super::Then;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::ast::{AndOr, Command, Kind, Pipeline};
use crate::vars::Name;

/// How long a new job waits for others to end when the sandbox is at its limit on processes.
const FORK_PATIENCE: Duration = Duration::from_secs(2);
const FORK_RETRY: Duration = Duration::from_millis(5);
/// How many ended children keep their status for `wait`.
const REMEMBERED: usize = 4096;

#[derive(Clone)]
pub struct Job {
    /// The `n` of `%n`; 0 for a child that only `wait PID` knows: a process substitution, or a job that has been reported.
    pub number: u32,
    pub child: Child,
    pub command: Option<Arc<AndOr>>,
    /// The array of a coprocess, and the shell's two descriptors for it.
    pub coprocess: Option<(Name, [u32; 2])>,
}

impl Job {
    pub fn pid(&self) -> u32 {
        self.child.task().pid()
    }
}

impl Shell<'_> {
    pub fn stdin_identity(&self) -> usize {
        self.process.descriptor(0).map_or(0, |file| Arc::as_ptr(file).addr())
    }

    pub(super) fn cannot_fork(&self, errno: Errno) -> Flow {
        self.report(format_args!(
            "fork: {errno} (the limit is {} processes at once)",
            self.process.system().max_processes
        ));
        self.check().err().unwrap_or(Flow::Exit(254))
    }

    /// Runs `body` in a subshell beside this one. The call outlasts it only if it is `attached`.
    pub(super) fn spawn(
        &mut self,
        descriptors: &[(u32, Handle)],
        attached: bool,
        body: impl FnOnce(&mut Shell<'_>) -> Run + Clone + Send + 'static,
    ) -> Run<Child> {
        let started = Instant::now();
        loop {
            let (mut process, mut state) = self.fork();
            (state.jobs, state.nesting.loop_depth) = (Arc::default(), 0);
            for (number, file) in descriptors {
                process.set_descriptor(*number, Some(file.clone()));
            }
            if self.options.has(Opt::Monitor) {
                process.task().lead_group();
            } else {
                [Signal::INT, Signal::QUIT]
                    .into_iter()
                    .for_each(|signal| process.task().set_disposition(signal, Disposition::Ignore));
            }
            let body = body.clone();
            let live = move |process: &mut Process| state.live(process, body);
            match if attached { process.start_attached(live) } else { process.start(live) } {
                Err(Errno::EAGAIN) if started.elapsed() < FORK_PATIENCE => {
                    self.process.sleep(FORK_RETRY).map_err(|_| Flow::Killed)?
                }
                result => return result.map_err(|errno| self.cannot_fork(errno)),
            }
        }
    }

    pub(super) fn add_job(&mut self, child: Child, command: Option<Arc<AndOr>>) {
        self.last.background = Some(child.task().pid());
        let own_pid = self.process.task().pid();
        let jobs = Arc::make_mut(&mut self.jobs);
        if jobs.last().is_some_and(|job| job.child.task().parent_pid() != own_pid) {
            jobs.clear();
        }
        if jobs.len() >= 2 * REMEMBERED {
            jobs.extract_if(..REMEMBERED, |job| job.child.exit().is_some()).for_each(drop);
        }
        let next = || jobs.iter().rfind(|job| job.number > 0).map_or(1, |job| job.number + 1);
        jobs.push(Job { number: if command.is_some() { next() } else { 0 }, child, command, coprocess: None });
    }

    /// `command &`
    pub(super) fn start_job(&mut self, item: &AndOr) -> Run {
        self.check()?;
        if self.options.has(Opt::NoExec) {
            return Ok(0);
        }
        if let Some(command) = item.lone_command().filter(|command| matches!(command.kind, Kind::Simple(_))) {
            self.announce(command)?;
        }
        let item = Arc::new(AndOr { background: false, ..item.clone() });
        let detached = self.stdin_identity() == self.invocation.first_stdin && !self.options.has(Opt::Monitor);
        let stdin = detached.then(|| (0, sunaba_vfs::null()));
        let command = item.clone();
        let child = self.spawn(stdin.as_slice(), false, move |shell| match command.lone_command() {
            Some(command) => shell.run_command(command, Then::End),
            None => shell.run_and_or(&command),
        })?;
        self.add_job(child, Some(item));
        self.status = 0;
        Ok(0)
    }

    pub(super) fn start_coprocess(&mut self, name: &Str, body: &Arc<Command>) -> Run {
        let Some(array) = Name::parse(name) else {
            self.report(format_args!("`{name}': not a valid identifier"));
            return Ok(1);
        };
        let ((its_input, our_output), (our_input, its_output)) = (sunaba_vfs::pipe(), sunaba_vfs::pipe());
        let command = body.clone();
        let child =
            self.spawn(&[(0, its_input), (1, its_output)], false, move |shell| shell.run_command(&command, Then::End))?;
        let mut numbers = [0; 2];
        for (number, file) in numbers.iter_mut().zip([our_input, our_output]) {
            *number = self.high_descriptor()?;
            self.process.set_descriptor(*number, Some(file));
        }
        self.assign_list(&array, numbers.map(|number| i64::from(number).into()).into())?;
        self.set(&pid_variable(&array), i64::from(child.task().pid()))?;
        let first = Pipeline { stages: vec![body.clone()], negated: false, timed: None };
        self.add_job(child, Some(Arc::new(AndOr { first, rest: Vec::new(), background: false })));
        if let Some(job) = Arc::make_mut(&mut self.jobs).last_mut() {
            job.coprocess = Some((array, numbers));
        }
        Ok(0)
    }

    /// Closes and unsets what a coprocess left, once it has been waited for and unless a newer one has its name.
    pub fn dismiss_coprocess(&mut self, job: &Job) {
        let Some((array, numbers)) = &job.coprocess else { return };
        if self.setting(&pid_variable(array)) == Some(i64::from(job.pid()).into()) {
            numbers.iter().for_each(|&number| drop(self.process.set_descriptor(number, None)));
            self.unset(array);
            self.unset(&pid_variable(array));
        }
    }
}

fn pid_variable(coprocess: &Name) -> Name {
    Name::new(&[coprocess, &b"_PID"[..]].concat())
}
