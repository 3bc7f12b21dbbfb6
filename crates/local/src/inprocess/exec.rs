//! Runs one script, joining the backend's limits and output to a call of the engine.

use std::sync::{Arc, Weak, mpsc};
use std::task::{Poll, Waker};
use std::time::Instant;

use sunaba_backend::{Error, Exec, Output, Result, Stream};
use sunaba_meter::Meter;
use sunaba_process::admission::{Kind, Seat, Ticket};
use sunaba_process::{Call, Environment, Process, Stop};
use sunaba_vfs::{Errno, FileType, Handle, Metadata, OpenFile, Timestamp, bytes_file, null, path};

use super::handover::{Abort, Outlet, Owner};
use super::{InProcess, LastingShell};

const WAITED_FOR: &str = "its turn, as this host is running as many scripts as it allows";

/// Standard output or error of a call. To the script it looks like a pipe.
struct Sink {
    outlet: Outlet,
    stream: Stream,
    call: Weak<Call>,
    meter: Arc<Meter>,
}

impl OpenFile for Sink {
    fn metadata(&self) -> Result<Metadata, Errno> {
        Ok(Metadata::synthetic(FileType::Fifo, 0o600, 0, Timestamp::now()))
    }

    fn poll_write(&self, data: &[u8], _: &Waker) -> Poll<Result<usize, Errno>> {
        let fits_total = self.meter.has_room(data.len());
        if fits_total && self.meter.measure(|| self.outlet.read().write(self.stream, data)) {
            return Poll::Ready(Ok(data.len()));
        }
        if let Some(call) = self.call.upgrade() {
            call.stop(if fits_total { Stop::Output } else { Stop::Memory });
        }
        Poll::Ready(Err(Errno::ECANCELED))
    }
}

/// How the first process of a call begins.
struct Start {
    env: Environment,
    descriptors: [Handle; 3],
}

impl Start {
    fn apply(self, process: &mut Process, cwd: &[u8]) -> Result<(), Errno> {
        process.env = self.env;
        for (number, file) in (0..).zip(self.descriptors) {
            process.set_descriptor(number, Some(file));
        }
        process.chdir(cwd)
    }
}

impl InProcess {
    /// Has `sequel` run on a pooled thread when it is the turn of `exec`, or without a seat once it is given up.
    pub fn await_seat(&self, kind: Kind, exec: &Exec, sequel: impl FnOnce(Option<Seat>) + Send + 'static) {
        let ticket = Ticket::new(exec.deadline());
        let registrations = [&exec.cancel, &self.closing].map(|cancel| cancel.register(ticket.clone().into()));
        Seat::request(kind, Arc::as_ptr(&self.system).addr(), ticket, move |seat| {
            drop(registrations);
            sequel(seat);
        });
    }

    /// Runs `exec` on this pooled thread, perhaps in a lasting shell, or with input that is still arriving in place of
    /// `exec.stdin`. Without a seat, it reports that the script never started.
    pub fn run_script(
        &self,
        seat: Option<Seat>,
        exec: &Exec,
        shell: Option<Arc<LastingShell>>,
        stdin: Option<Handle>,
    ) -> Result<Output> {
        let Some(seat) = seat else { return Ok(exec.never_started(WAITED_FOR)) };
        let args = exec.args.iter().map(String::as_str);
        if let Some(shell) = shell {
            let (meter, args): (_, Vec<_>) = (shell.meter(self.max_memory_bytes), args.map(Vec::from).collect());
            return self.run(seat, exec, meter, stdin, |process| shell.run(process, exec.script.as_bytes(), &args));
        }
        let line = ["bash", "-c", "--", &exec.script, "bash"].into_iter().chain(args).map(Vec::from).collect();
        self.run(seat, exec, Arc::new(Meter::new(self.max_memory_bytes)), stdin, |process| {
            process.exec_trusted(b"/usr/bin/bash", line).inspect_err(|errno| process.warn(errno)).unwrap_or(127)
        })
    }

    /// Runs `exec` on a pooled thread, for a caller on a thread of its own.
    pub(super) fn run_job(&self, exec: &Exec) -> Result<Output> {
        let (sandbox, job) = (self.clone(), exec.clone());
        let (sender, receiver) = mpsc::channel();
        self.await_seat(Kind::Job, exec, move |seat| drop(sender.send(sandbox.run_script(seat, &job, None, None))));
        receiver.recv().map_err(|_| Error::internal("the script's thread ended without a result"))?
    }

    /// Runs `body` as a call with the settings of `exec`.
    fn run(
        &self,
        seat: Seat,
        exec: &Exec,
        meter: Arc<Meter>,
        stdin: Option<Handle>,
        body: impl FnOnce(&mut Process) -> u8,
    ) -> Result<Output> {
        let _in_flight = self.calls.read();
        if self.closing.is_cancelled() {
            return Err(Error::closed());
        }
        exec.check_for_process()?;
        let began = Instant::now();
        let call = Call::with_meter(&self.system, exec.deadline(), meter.clone());
        let _closing = self.closing.register(Waker::from(Arc::new(Abort(call.clone()))));
        let mut owner = Owner::new(&call, exec, seat, [meter, self.output_meter.clone()]);
        let outlet = owner.outlet();
        let start = self.start(exec, stdin, &call, &outlet);

        let mut refusal = None;
        let script = |process: &mut Process| {
            // Inside the call, since a provided mount may take any time to answer.
            let Ok(cwd) = self.directory_of(exec).map_err(|error| refusal = Some(error)) else { return 1 };
            match start.apply(process, &cwd) {
                Ok(()) => body(process),
                Err(errno) => {
                    process.warn(format_args!("cannot enter the working directory: {errno}"));
                    1
                }
            }
        };
        let exit = call.run_keeping(script, |exit| owner.hand_over(&call, exec, &outlet, exit.status().into()));

        let output = owner.finish(&call, exit.status().into());
        if let Some(error) = refusal.filter(|_| call.stopped().is_none()) {
            return Err(error);
        }
        if let Some(stopped) = output.stopped {
            tracing::warn!(cause = stopped.as_str(), "a script was stopped");
        }
        tracing::debug!(exitCode = output.exit_code, ms = began.elapsed().as_secs_f64() * 1e3, "a script ended");
        Ok(output)
    }

    fn directory_of(&self, exec: &Exec) -> Result<Vec<u8>> {
        Ok(match &exec.cwd {
            Some(cwd) => {
                let is_directory = |file: Metadata| if file.is_dir() { Ok(()) } else { Err(Errno::ENOTDIR) };
                self.on_file("chdir", cwd, |fs, cwd| fs.metadata(cwd).and_then(is_directory))?;
                path::join(&self.cwd, cwd.as_bytes())
            }
            None => {
                // An earlier script may have removed it, which must not spoil the sandbox for good.
                let _ = self.on_file("mkdir", "", |fs, _| {
                    fs.metadata(b".").map(drop).or_else(|_| fs.create_dir_all(&self.cwd))
                });
                self.cwd.to_vec()
            }
        })
    }

    fn start(&self, exec: &Exec, stdin: Option<Handle>, call: &Arc<Call>, outlet: &Outlet) -> Start {
        let mut env = self.env.clone();
        exec.env.iter().for_each(|(name, value)| env.set(name, value.as_bytes()));
        let sink = |stream| {
            Arc::new(Sink {
                outlet: outlet.clone(),
                stream,
                call: Arc::downgrade(call),
                meter: self.output_meter.clone(),
            })
        };
        let stdin =
            stdin.unwrap_or_else(|| if exec.stdin.is_empty() { null() } else { bytes_file(exec.stdin.clone()) });
        Start { env, descriptors: [stdin, sink(Stream::Stdout), sink(Stream::Stderr)] }
    }
}
