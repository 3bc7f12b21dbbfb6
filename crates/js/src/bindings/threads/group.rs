//! What the threads of one program have in common. Each thread is a guest of its own, so they share no memory.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use super::mirror::Original;

pub(crate) type Shared = Arc<Mutex<Group>>;

#[derive(Default)]
pub(super) struct Port {
    queue: VecDeque<Arc<[u8]>>,
    pub peer: Option<u32>,
    /// The name of a `BroadcastChannel`.
    pub channel: Option<String>,
    /// The thread with whose end it closes; none while it is in a message.
    pub owner: Option<u32>,
}

/// A thread in `Atomics.wait`.
pub(super) struct Sleeper {
    pub thread: u32,
    pub place: (usize, usize),
}

#[derive(Default)]
pub(crate) struct Group {
    pub(super) ports: HashMap<u32, Port>,
    last_port: u32,
    pub(super) last_thread: u32,
    pub(super) buffers: Vec<Original>,
    /// The thread that is in the middle of an atomic operation.
    pub(super) turn: Option<u32>,
    pub(super) sleepers: Vec<Sleeper>,
    wakers: Vec<Waker>,
}

impl Group {
    /// Ready if `is_ready`, or else `waker` hears of the next change.
    pub(super) fn poll(&mut self, is_ready: bool, waker: &Waker) -> Poll<()> {
        if !is_ready && !self.wakers.iter().any(|other| other.will_wake(waker)) {
            self.wakers.push(waker.clone());
        }
        if is_ready { Poll::Ready(()) } else { Poll::Pending }
    }

    pub(super) fn announce(&mut self) {
        self.wakers.drain(..).for_each(Waker::wake);
    }

    pub(super) fn open(&mut self, owner: u32, channel: Option<String>) -> u32 {
        self.last_port = self.last_port.wrapping_add(1);
        self.ports.insert(self.last_port, Port { owner: Some(owner), channel, ..Port::default() });
        self.last_port
    }

    pub(super) fn open_pair(&mut self, owner: u32) -> [u32; 2] {
        let ends = [self.open(owner, None), self.open(owner, None)];
        for (end, peer) in [(ends[0], ends[1]), (ends[1], ends[0])] {
            self.ports.entry(end).or_default().peer = Some(peer);
        }
        ends
    }

    pub(super) fn post(&mut self, from: u32, message: Arc<[u8]>) {
        let Some(Port { peer, channel, .. }) = self.ports.get(&from) else { return };
        if let Some(name) = channel.clone() {
            let others =
                self.ports.iter_mut().filter(|(id, port)| **id != from && port.channel.as_ref() == Some(&name));
            others.for_each(|(_, port)| port.queue.push_back(message.clone()));
        } else if let Some(port) = peer.and_then(|peer| self.ports.get_mut(&peer)) {
            port.queue.push_back(message);
        }
        self.announce();
    }

    pub(super) fn take(&mut self, id: u32) -> Option<Arc<[u8]>> {
        self.ports.get_mut(&id)?.queue.pop_front()
    }

    pub(super) fn has_message(&self, id: u32) -> bool {
        self.ports.get(&id).is_some_and(|port| !port.queue.is_empty())
    }

    /// Whether nothing more can arrive.
    pub(super) fn is_closed(&self, id: u32) -> bool {
        self.ports.get(&id).is_none_or(|port| port.peer.is_some_and(|peer| !self.ports.contains_key(&peer)))
    }

    /// Lets go of all that a thread held.
    pub(super) fn leave(&mut self, thread: u32) {
        self.ports.retain(|_, port| port.owner != Some(thread));
        self.sleepers.retain(|sleeper| sleeper.thread != thread);
        self.turn.take_if(|turn| *turn == thread);
        self.announce();
    }
}
