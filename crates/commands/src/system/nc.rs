//! `nc`, on the sandbox's own ports.

use std::net::Shutdown;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use sunaba_process::{Address, Command, Errno, Failure, Opt, Outcome, Process, Socket, Transport, is_local_name};
use sunaba_vfs::OpenFile;

pub(super) const COMMAND: Command =
    Command::new("nc", "Connect to a TCP port of the sandbox, or listen on one.", "[OPTION]... [HOST] PORT", run)
        .options(&[
            Opt::flag("l", "", "listen for one connection"),
            Opt::flag("k", "", "with -l, go on to the next"),
            Opt::flag("N", "", "end the sending side at the end of the input"),
            Opt::flag("4n", "", ""),
            Opt::value("p", "", "PORT", "with -l, the port"),
            Opt::value("q", "", "SECONDS", "quit this long after the end of the input"),
            Opt::flag("v", "", "report the connection"),
            Opt::value("w", "", "SECONDS", "quit when nothing has moved for this long"),
            Opt::flag("z", "", "only test whether something listens"),
        ])
        .differences(&["Other hosts cannot be reached."]);

/// When a connection is given up.
#[derive(Clone, Copy)]
struct Patience {
    idle: Option<Duration>,
    after_input: Option<Duration>,
    shuts_down: bool,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (host, port) = match (&args.operands[..], args.last("p").filter(|_| args.has("l"))) {
        (&[host, port], _) => (host, port),
        (&[port], None) if args.has("l") => (&b"localhost"[..], port),
        (rest @ ([] | [_]), Some(port)) => (rest.first().copied().unwrap_or(b"localhost"), port.bytes()),
        _ => return Err(Failure::usage("expected a host and a port")),
    };
    let (host, number) = (host.to_str_lossy(), port.to_str_lossy().parse::<u16>());
    let port = number.map_err(|_| Failure::new(format_args!("port number invalid: {}", port.as_bstr())))?;
    if !is_local_name(&host) {
        return Err(Failure::new(format_args!(
            "{host}: only the sandbox's own ports can be reached; use curl for other hosts"
        )));
    }
    let seconds = |name| args.last(name).map(|option| option.parse::<i32>("number of seconds")).transpose();
    let [idle, after_input] = [seconds("w")?, seconds("q")?].map(|it| it?.try_into().ok().map(Duration::from_secs));
    let patience = Patience { idle, after_input, shuts_down: args.has("N") || after_input.is_some() };
    let (socket, address) = (process.socket(Transport::Stream), Address::Inet(([127, 0, 0, 1], port).into()));
    if args.has("l") {
        socket.bind(process, &address).and_then(|()| socket.listen())?;
        loop {
            relay(process, process.task().wait(|waker| socket.poll_accept(waker))??, patience)?;
            if !args.has("k") {
                return Ok(0);
            }
        }
    }
    match socket.connect(process, &address) {
        Err(errno) if args.has("v") => {
            Err(Failure::new(format_args!("connect to {host} port {port} (tcp) failed: {errno}")))
        }
        Err(_) => Ok(1),
        Ok(()) => {
            if args.has("v") {
                process.write(2, format!("Connection to {host} {port} port [tcp/*] succeeded!\n").as_bytes())?;
            }
            if args.has("z") { Ok(0) } else { relay(process, socket, patience).map(|()| 0) }
        }
    }
}

enum Event {
    Received(usize),
    Sent(usize),
    Read(usize),
}

/// Copies both ways until the other end has finished.
fn relay(process: &Process, socket: Arc<Socket>, patience: Patience) -> Result<(), Failure> {
    let (input, mut block, mut unsent) = (process.stream(0)?, vec![0; 16 << 10], Vec::new());
    let (mut input_ended, mut peer_ended) = (None::<Instant>, false);
    loop {
        let after_input = input_ended.zip(patience.after_input).map(|(ended, wait)| ended + wait);
        let deadline = patience.idle.map(|idle| Instant::now() + idle).into_iter().chain(after_input).min();
        let event = process.task().wait_until(deadline, |waker| {
            let outgoing = match (unsent.is_empty(), input_ended) {
                (false, _) => socket.poll_write(&unsent, waker).map_ok(Event::Sent),
                (true, None) => input.poll_read(&mut block, waker).map_ok(Event::Read),
                (true, Some(_)) => Poll::Pending,
            };
            if outgoing.is_ready() || peer_ended {
                outgoing
            } else {
                socket.poll_read(&mut block, waker).map_ok(Event::Received)
            }
        })?;
        match event {
            None | Some(Err(Errno::EPIPE)) => return Ok(()),
            Some(event) => match event? {
                Event::Received(0) => peer_ended = true,
                Event::Received(count) => process.write(1, &block[..count])?,
                Event::Sent(count) => drop(unsent.drain(..count)),
                Event::Read(0) if patience.shuts_down => {
                    input_ended = socket.shutdown(Shutdown::Write).map(|()| Some(Instant::now()))?
                }
                Event::Read(0) => input_ended = Some(Instant::now()),
                Event::Read(count) => unsent.extend(&block[..count]),
            },
        }
        if peer_ended && unsent.is_empty() {
            return Ok(());
        }
    }
}
