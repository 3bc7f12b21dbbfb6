//! Child processes. The first five arguments are always the program with its command line, the environment, the
//! directory, the descriptors, and whether the child leads a group of its own.

use std::future::poll_fn;
use std::task::{Poll, Waker};
use std::time::Instant;

use sunaba_process::{Child, Errno, Exit, Handle, Signal};
use sunaba_vfs::{Caller, null, pipe};

use super::milliseconds;
use crate::engine::{Call, Data, Reply, Thrown};

/// Starts a child, and gives our end of each of its descriptors that is a pipe.
fn start(call: &Call<'_>) -> Result<(Child, Vec<Option<Handle>>), Thrown> {
    let parent = call.process();
    let mut child = parent.fork();
    let variables = call.texts(1)?;
    let variables = variables.iter().filter_map(|variable| variable.split_once('='));
    child.env = Default::default();
    variables.for_each(|(name, value)| child.env.set(name, value));
    child.chdir(call.text(2)?.as_bytes())?;
    for (descriptor, _) in parent.descriptors() {
        child.set_descriptor(descriptor, None);
    }

    let mut ends = Vec::new();
    for (descriptor, how) in (0..).zip(call.texts(3)?) {
        let (theirs, ours) = match how.as_str() {
            "ignore" => (null(), None),
            "socket" => {
                let [theirs, ours] = parent.socket_pair().map(|socket| socket as Handle);
                (theirs, Some(ours))
            }
            "pipe" => {
                let (reader, writer) = pipe();
                if descriptor == 0 { (reader, Some(writer)) } else { (writer, Some(reader)) }
            }
            number => (parent.descriptor(number.parse().map_err(|_| Errno::EINVAL)?)?.clone(), None),
        };
        child.set_descriptor(descriptor, Some(theirs));
        ends.push(ours);
    }

    let mut words = call.texts(0)?.into_iter().map(String::into_bytes);
    let file = child.find_program(&words.next().ok_or(Errno::ENOENT)?, child.search_path())?;
    let args: Vec<_> = words.collect();
    if args.is_empty() {
        return Err(Errno::EINVAL.into());
    }
    if call.flag(4) {
        child.task().lead_group();
    }
    let child = child.start(move |process| {
        let failed = process.exec_file(&file, args);
        failed.inspect_err(|errno| process.warn(format_args!("{}: {errno}", file.escape_ascii()))).unwrap_or(127)
    })?;
    Ok((child, ends))
}

/// The status and the signal, of which one is 0.
fn describe(exit: Exit) -> [Data; 2] {
    match exit {
        Exit::Status(status) => [status, 0],
        Exit::Signal(signal) => [0, signal.number()],
    }
    .map(|number| u32::from(number).into())
}

/// Gives the pid, an operation that reports the exit, and a descriptor for each pipe.
pub(super) fn spawn(call: &mut Call<'_>) -> Reply {
    let (child, ends) = start(call)?;
    let mut process = call.host.process.borrow_mut();
    let mut descriptors = Vec::new();
    for end in ends {
        let descriptor = end.is_some().then(|| process.free_descriptor(3)).transpose()?;
        descriptor.map(|descriptor| process.set_descriptor(descriptor, end));
        descriptors.push(descriptor.into());
    }
    let pid = child.task().pid().into();
    let exit = poll_fn(move |context| child.poll(context.waker()).map(|exit| Ok(Data::list(describe(exit)))));
    Ok(Data::list([pid, call.host.start(exit)].into_iter().chain(descriptors)))
}

/// Feeds a child and collects what it writes.
struct Exchange<'a> {
    input: &'a [u8],
    ends: Vec<Option<Handle>>,
    /// By descriptor, as `ends` is; none for one that is not a pipe.
    outputs: Vec<Option<Vec<u8>>>,
    limit: usize,
    block: Vec<u8>,
}

impl Exchange<'_> {
    fn feed(&mut self, waker: &Waker) {
        while let Some(Some(pipe)) = self.ends.first() {
            match (!self.input.is_empty()).then(|| pipe.poll_write(self.input, waker)) {
                Some(Poll::Pending) => return,
                Some(Poll::Ready(Ok(count))) => self.input = &self.input[count..],
                Some(Poll::Ready(Err(_))) | None => self.ends[0] = None,
            }
        }
    }

    /// Ready when every output has ended, or one is too long.
    fn poll(&mut self, waker: &Waker) -> Poll<Result<(), Errno>> {
        self.feed(waker);
        for (end, output) in self.ends.iter_mut().zip(&mut self.outputs).skip(1) {
            let (Some(pipe), Some(output)) = (&end, output) else { continue };
            match pipe.poll_read(&mut self.block, waker)? {
                Poll::Pending => {}
                Poll::Ready(0) => *end = None,
                Poll::Ready(count) => {
                    output.extend_from_slice(&self.block[..count]);
                    // One block a turn, so that the limits are looked at in between.
                    waker.wake_by_ref();
                }
            }
            if output.len() > self.limit {
                return Poll::Ready(Err(Errno::EFBIG));
            }
        }
        if self.ends.iter().skip(1).all(Option::is_none) { Poll::Ready(Ok(())) } else { Poll::Pending }
    }
}

/// Runs a child to its end, given also its input, a timeout, a limit on output and the signal that enforces those.
///
/// Gives the pid, the status, the signal, why it was killed if it was, and each output.
pub(super) fn run(call: &mut Call<'_>) -> Reply {
    let (input, limit) = (call.bytes(5)?, call.size(7)?);
    let deadline = milliseconds(call.number(6)?).and_then(|timeout| Instant::now().checked_add(timeout));
    let signal = Signal::from_number(call.integer(8)?).ok_or(Errno::EINVAL)?;
    let (child, ends) = start(call)?;
    let outputs = ends.iter().map(|end| end.as_ref().map(|_| Vec::new())).collect();
    let mut exchange = Exchange { input, ends, outputs, limit, block: vec![0; 64 << 10] };
    let outcome = call.host.task.wait_until(deadline, |waker| match exchange.poll(waker) {
        Poll::Ready(Ok(())) => child.poll(waker).map(|_| None),
        other => other.map(|_| Some("ENOBUFS")),
    })?;
    let failure = outcome.unwrap_or(Some("ETIMEDOUT"));
    if failure.is_some() {
        child.task().signal(signal);
    }
    exchange.ends.clear();
    let [status, signal] = describe(child.wait(&call.process())?);
    let head = [child.task().pid().into(), status, signal, failure.into()];
    Ok(Data::list(head.into_iter().chain(exchange.outputs.into_iter().skip(1).map(Data::from))))
}
