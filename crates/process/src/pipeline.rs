//! Pipelines, with threads only where they are needed.
//!
//! Most pipelines move a few bytes, and handing a stage to another thread would cost more than running it. So the
//! stages run in turn on the calling thread, each leaving its output in the pipe. As soon as any process of the call
//! has to wait, or a tick has passed, the stages not yet begun get threads. No script can tell the difference.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;
use std::time::Instant;

use parking_lot::Mutex;

use crate::child::Ending;
use crate::{Call, Errno, Exit, Process, supervisor};

type Body = Box<dyn FnOnce(&mut Process) -> u8 + Send>;

/// One command of a pipeline.
pub struct Stage {
    process: Process,
    body: Body,
}

impl Stage {
    /// A stage that runs `body` in the forked `process`.
    pub fn new(process: Process, body: impl FnOnce(&mut Process) -> u8 + Send + 'static) -> Self {
        Self { process, body: Box::new(body) }
    }

    fn run(self) -> Exit {
        self.process.run(self.body)
    }
}

/// A stage that the first thread to take it runs.
pub(crate) struct Deferred {
    serial: u64,
    pub made: Instant,
    stage: Mutex<Option<Stage>>,
    ending: Ending,
}

impl Deferred {
    pub(crate) fn launch(self: Arc<Self>, call: &Arc<Call>) {
        // Whoever made the stage ends it, without the cost of a thread.
        if call.stopped().is_some() {
            return;
        }
        let Some(stage) = self.stage.lock().take() else { return };
        let stderr = stage.process.descriptor(2).cloned();
        let this = self.clone();
        if let Err(errno) = call.start_thread(move || stage.run(), move |exit| this.ending.set(exit)) {
            if let Ok(stderr) = stderr {
                // This may be the supervisor's thread, which must neither wait for a full pipe nor unwind.
                let message = format!("bash: fork: {errno}\n");
                let _ = catch_unwind(AssertUnwindSafe(|| stderr.poll_write(message.as_bytes(), Waker::noop())));
            }
            self.ending.set(Exit::Status(126));
        }
    }
}

/// Joins each stage's standard output to the next one's input, runs them all, and returns how each ended.
pub fn run_pipeline(parent: &Process, mut stages: Vec<Stage>) -> Result<Vec<Exit>, Errno> {
    for next in 1..stages.len() {
        let (reader, writer) = sunaba_vfs::pipe();
        stages[next - 1].process.set_descriptor(1, Some(writer));
        stages[next].process.set_descriptor(0, Some(reader));
    }
    let mut stages = stages.into_iter();
    let Some(first) = stages.next() else { return Ok(Vec::new()) };
    let (call, made) = (&parent.task.call, Instant::now());
    let defer = |stage| {
        Arc::new(Deferred {
            serial: call.next_serial(),
            made,
            stage: Mutex::new(Some(stage)),
            ending: Ending::default(),
        })
    };
    let later: Vec<_> = stages.map(defer).collect();
    call.deferred.lock().extend(later.iter().map(|stage| (stage.serial, stage.clone())));
    supervisor::request_tick();

    let mut exits = vec![first.run()];
    for deferred in &later {
        let stage = deferred.stage.lock().take();
        if let Some(stage) = stage {
            call.deferred.lock().remove(&deferred.serial);
            deferred.ending.set(stage.run());
        }
    }
    for deferred in &later {
        exits.push(parent.task.wait(|waker| deferred.ending.poll(waker))?);
    }
    Ok(exits)
}
