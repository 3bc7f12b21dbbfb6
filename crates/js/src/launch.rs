//! What a command line asks the library to run.

use sunaba_process::Process;

use crate::Options;
use crate::engine::Data;

/// The release of Node whose behaviour is followed.
pub(crate) const NODE_VERSION: &str = "v20.20.2";

/// Read by `lib/internal/main.js`, as `native.launch`.
#[derive(Default)]
pub(crate) struct Launch {
    pub command: &'static str,
    pub file: Option<String>,
    /// The program's text if it has no file, and what stack traces call it.
    pub source: Option<String>,
    pub name: &'static str,
    pub args: Vec<String>,
    pub exec_argv: Vec<String>,
    pub print: bool,
    pub check: bool,
    pub test: bool,
    pub strip_types: bool,
    pub no_warnings: bool,
    pub input_type: Option<&'static str>,
    pub unhandled_rejections: Option<&'static str>,
    pub requires: Vec<String>,
    pub imports: Vec<String>,
    pub env_files: Vec<String>,
    pub test_reporter: Option<&'static str>,
    pub test_patterns: Vec<String>,
    pub test_only: bool,
    /// Where a worker gets the rest of this.
    pub port: Option<u32>,
}

impl Launch {
    pub(crate) fn into_data(self, process: &Process) -> Data {
        let options = process.extension::<Options>().unwrap_or_default();
        let mut fields = vec![
            ("version", NODE_VERSION.into()),
            ("command", self.command.into()),
            ("file", self.file.into()),
            ("source", self.source.into()),
            ("name", self.name.into()),
            ("args", Data::list(self.args)),
            ("execArgv", Data::list(self.exec_argv)),
            ("print", self.print.into()),
            ("check", self.check.into()),
            ("test", self.test.into()),
            ("stripTypes", self.strip_types.into()),
            ("noWarnings", self.no_warnings.into()),
            ("inputType", self.input_type.into()),
            ("unhandledRejections", self.unhandled_rejections.into()),
            ("requires", Data::list(self.requires)),
            ("imports", Data::list(self.imports)),
            ("envFiles", Data::list(self.env_files)),
            ("testReporter", self.test_reporter.into()),
            ("testPatterns", Data::list(self.test_patterns)),
            ("testOnly", self.test_only.into()),
            ("port", self.port.into()),
            ("timeZone", process.env.get("TZ").map(Data::text).into()),
            ("bootstrap", options.bootstrap.clone().into()),
            ("registry", options.registry.clone().into()),
            ("functions", Data::list(options.functions.iter().flat_map(|functions| functions.names()))),
        ];
        fields.retain(|(_, value)| match value {
            Data::List(items) => !items.is_empty(),
            other => !matches!(other, Data::Undefined | Data::Bool(false)),
        });
        Data::Record(fields)
    }
}
