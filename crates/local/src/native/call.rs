//! One run of a host process, under the limits of its call.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use sunaba_backend::{Cancel, Collector, Error, Exec, Output, Result, Stopped, Stream};

use super::sys::Tree;

/// How long pipes may stay open and silent after the tree was killed. Only a daemon that left the tree holds them so.
const DRAIN_GRACE: Duration = Duration::from_secs(1);

enum Event {
    Data(Stream, Vec<u8>),
    PipeClosed,
    Exited,
    Cancelled,
}

struct Notify(SyncSender<Event>);

impl Wake for Notify {
    fn wake(self: Arc<Self>) {
        // A full channel means that the loop is awake, and it looks at the tokens on each turn.
        let _ = self.0.try_send(Event::Cancelled);
    }
}

/// Runs `command` until it ends or is stopped. Every process that it started ends with it.
pub(super) fn run(mut command: Command, exec: &Exec, closing: &Cancel) -> Result<Output> {
    let collector = Collector::new(exec);
    if exec.cancel.is_cancelled() {
        return Ok(collector.finish(0, Some(Stopped::Aborted)));
    }
    command.stdin(if exec.stdin.is_empty() { Stdio::null() } else { Stdio::piped() });
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = command.get_program().to_string_lossy().into_owned();
    let (mut child, tree) = Tree::spawn(&mut command).map_err(|error| Error::io(error, "spawn", &program))?;
    let tree = Arc::new(tree);
    let outcome = supervise(&mut child, &tree, exec, closing, &collector);
    if outcome.is_err() {
        tree.kill_all();
    }
    let status = child.wait()?;
    Ok(collector.finish(Tree::exit_code(status), outcome?))
}

fn supervise(
    child: &mut Child,
    tree: &Arc<Tree>,
    exec: &Exec,
    closing: &Cancel,
    collector: &Collector,
) -> io::Result<Option<Stopped>> {
    let (sender, events) = sync_channel(8);
    if let Some(mut stdin) = child.stdin.take() {
        let input = exec.stdin.clone();
        // A script need not read its input.
        spawn(move || drop(stdin.write_all(&input)))?;
    }
    forward(child.stdout.take(), Stream::Stdout, sender.clone())?;
    forward(child.stderr.take(), Stream::Stderr, sender.clone())?;
    let (watched, on_exit) = (tree.clone(), sender.clone());
    spawn(move || {
        watched.wait_for_root();
        let _ = on_exit.send(Event::Exited);
    })?;
    let waker = Waker::from(Arc::new(Notify(sender)));
    let _registrations = [exec.cancel.register(waker.clone()), closing.register(waker)];

    let (mut open_pipes, mut exited, mut swept) = (2, false, false);
    let mut stopped: Option<(Stopped, Instant)> = None;
    let mut overflowed = false;
    while open_pipes > 0 || !exited {
        let left = exec.timeout.unwrap_or(Duration::MAX).saturating_sub(exec.since.elapsed());
        let cause = match () {
            _ if overflowed => Some(Stopped::Output),
            _ if exec.cancel.is_cancelled() || closing.is_cancelled() => Some(Stopped::Aborted),
            _ => left.is_zero().then_some(Stopped::Timeout),
        };
        match (stopped, cause) {
            (None, Some(cause)) => {
                tree.kill_all();
                (stopped, swept) = (Some((cause, Instant::now())), true);
            }
            (Some((_, since)), _) if since.elapsed() > DRAIN_GRACE * 2 => break,
            _ => {}
        }
        let patience = match () {
            _ if swept => DRAIN_GRACE,
            _ if exited => Duration::from_millis(50),
            _ => left,
        };
        match events.recv_timeout(patience) {
            Ok(Event::Data(stream, bytes)) => overflowed |= !collector.write(stream, &bytes),
            Ok(Event::PipeClosed) => open_pipes -= 1,
            Ok(Event::Exited) => {
                exited = true;
                tree.kill_group();
            }
            Ok(Event::Cancelled) => {}
            // Searching for strays is costly, so after a normal end it is done only if one holds a pipe.
            Err(RecvTimeoutError::Timeout) if exited && !swept => {
                tree.kill_all();
                swept = true;
            }
            Err(RecvTimeoutError::Timeout) if !swept => {}
            Err(_) => break,
        }
    }
    Ok(stopped.map(|(cause, _)| cause))
}

fn forward(pipe: Option<impl Read + Send + 'static>, stream: Stream, sender: SyncSender<Event>) -> io::Result<()> {
    let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
    spawn(move || {
        let mut block = vec![0; 64 << 10];
        loop {
            match pipe.read(&mut block) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(length @ 1..) if sender.send(Event::Data(stream, block[..length].to_vec())).is_ok() => {}
                _ => break,
            }
        }
        let _ = sender.send(Event::PipeClosed);
    })
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().name("sunaba-native".to_owned()).stack_size(256 << 10).spawn(work).map(drop)
}
