//! Passes `tracing` events to the logger of the sandbox that they come from.

use std::cell::RefCell;
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::{Map, Value};
use sunaba_process::Task;
use sunaba_protocol::{LogLevel, LogLine, MessageKind, Outgoing};
use tracing::field::{Field, Visit};
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::host::Host;
use crate::message::check_size;

/// Where one sandbox's events go.
pub struct Logger {
    pub host: Arc<Host>,
    pub sandbox: u32,
}

thread_local! {
    static CURRENT: RefCell<Option<Arc<Logger>>> = const { RefCell::new(None) };
}

pub fn install() {
    // Fails only if another JavaScript thread has done it. The addon has its own copy of `tracing`.
    let _ = tracing::subscriber::set_global_default(Forwarder);
}

/// Runs `work`, which must not unwind, with this thread's events going to `logger`.
pub fn with_logger<T>(logger: Option<Arc<Logger>>, work: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(logger);
    let result = work();
    CURRENT.set(outer);
    result
}

/// The logger of this thread's request, or of the sandbox whose process it runs.
fn current() -> Option<Arc<Logger>> {
    CURRENT.with_borrow(Clone::clone).or_else(|| Task::current()?.call().system().extension())
}

struct Forwarder;

impl Subscriber for Forwarder {
    /// Libraries' events are left out: they may hold addresses and headers that we would have redacted.
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        let wanted =
            metadata.is_event() && metadata.target().starts_with("sunaba") && *metadata.level() <= Level::DEBUG;
        if wanted { Interest::sometimes() } else { Interest::never() }
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        current().is_some()
    }

    fn event(&self, event: &Event<'_>) {
        let Some(logger) = current() else { return };
        let mut fields = Fields::default();
        event.record(&mut fields);
        let level = match *event.metadata().level() {
            Level::ERROR => LogLevel::Error,
            Level::WARN => LogLevel::Warn,
            Level::INFO => LogLevel::Info,
            _ => LogLevel::Debug,
        };
        let message = if let Some(Value::String(text)) = fields.0.remove("message") { text } else { String::new() };
        let line = LogLine { level, message, fields: fields.0 }.into_message();
        if check_size(&line).is_ok() {
            logger.host.send(MessageKind::Log, logger.sandbox, line);
        }
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn add(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().to_owned(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.add(field, format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field, value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.add(field, value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.add(field, value);
    }
}
