//! yq's command line.

use bstr::ByteSlice;
use sunaba_process::{Arg, Failure, Given, Opt, Parser, Process};

use super::format::{Format, Settings};
use crate::json;
use crate::stop::Guard;
use crate::value::{Object, Str};

pub(super) const OPTIONS: &[Opt] = &[
    Opt::optional("", "inplace|in-place", "BOOL", "(-i) write the results to the first file"),
    Opt::optional("", "null-input", "BOOL", "(-n) read nothing, and run once on null"),
    Opt::optional("", "exit-status", "BOOL", "(-e) fail unless some result is neither false nor null"),
    Opt::optional("", "unwrapScalar|raw-output", "BOOL", "(-r) print scalars bare; the default, except for JSON"),
    Opt::optional("", "prettyPrint", "BOOL", "(-P) write YAML in block style, with no needless quotes"),
    Opt::optional("", "no-doc", "BOOL", "(-N) print no --- between documents"),
    Opt::optional("", "nul-output", "BOOL", "(-0) end each result with NUL"),
    Opt::value(
        "p",
        "input-format",
        "FORMAT",
        "yaml, json, toml, xml, csv, tsv or props; by default, the file's extension",
    ),
    Opt::value("o", "output-format", "FORMAT", "those, or shell; by default, the file's extension"),
    Opt::value("I", "indent", "N", "indent by N; 0 puts JSON on one line"),
    Opt::value("s", "split-exp", "EXPR", "write each result to the file that EXPR names; $index counts them"),
    Opt::value("", "split-exp-file", "FILE", "read that expression from FILE"),
    Opt::value(
        "f",
        "front-matter",
        "MODE",
        "read the YAML that opens a text file: extract it, or process it and keep the rest",
    ),
    Opt::value("", "from-file", "FILE", "read the expression from FILE"),
    Opt::value("", "expression", "EXPR", "the expression, when it looks like a file's name"),
    Opt::flag("", "arg", "NAME TEXT: set $NAME to a string"),
    Opt::flag("", "argjson", "NAME JSON: set $NAME to a value"),
    Opt::flag("yY", "yaml-output|yaml-roundtrip", "as -o yaml"),
    Opt::flag("j", "tojson", "as -o json"),
    Opt::optional("", "yaml-compact-seq-indent", "BOOL", "(-c) count a list's dash as part of the indentation"),
    Opt::optional("", "colors", "BOOL", "(-C) colour JSON"),
    Opt::optional("", "no-colors", "BOOL", "(-M) colour nothing"),
    Opt::value("", "csv-separator", "CHAR", "what separates CSV cells"),
    Opt::optional(
        "",
        "csv-auto-parse|tsv-auto-parse",
        "BOOL",
        "read cells that hold maps or lists as such; on by default",
    ),
    Opt::optional("", "properties-array-brackets", "BOOL", "write a[0] rather than a.0"),
    Opt::value("", "properties-separator", "TEXT", "what stands between a property's key and value"),
    Opt::value("", "shell-key-separator", "TEXT", "what joins the keys in a shell variable's name"),
    Opt::value("", "xml-attribute-prefix", "TEXT", "what marks the keys of attributes; +@ by default"),
    Opt::value("", "xml-content-name", "TEXT", "the key of an element's text; +content by default"),
    Opt::optional("", "xml-skip-directives", "BOOL", "drop <!DOCTYPE …>"),
    Opt::optional("", "xml-skip-proc-inst", "BOOL", "drop <?…?>"),
    Opt::flag("", "yaml-fix-merge-anchor-to-spec", ""),
    Opt::flag("V", "version", "print the version of yq that this follows"),
    Opt::flag("h", "", ""),
    // A value can follow a switch only in its long form, so the letters are options of their own.
    Opt::flag("inerPN0cCM", "", ""),
];

const SWITCHES: [(u8, &str); 10] = [
    (b'i', "inplace"),
    (b'n', "null-input"),
    (b'e', "exit-status"),
    (b'r', "unwrapScalar"),
    (b'P', "prettyPrint"),
    (b'N', "no-doc"),
    (b'0', "nul-output"),
    (b'c', "yaml-compact-seq-indent"),
    (b'C', "colors"),
    (b'M', "no-colors"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrontMatter {
    Extract,
    Process,
}

/// What the command line asks for.
#[derive(Default)]
pub(super) struct Options {
    pub expression: Option<Str>,
    pub files: Vec<Vec<u8>>,
    pub variables: Object,
    pub all_at_once: bool,
    pub in_place: bool,
    pub null_input: bool,
    pub exit_status: bool,
    pub unwrap: Option<bool>,
    pub no_separators: bool,
    pub nul_output: bool,
    pub input: Option<Format>,
    pub output: Option<Format>,
    pub split: Option<Str>,
    pub front_matter: Option<FrontMatter>,
    pub settings: Settings,
}

/// Go's flags allow `-r=false`, which `getopt` can read only in the long form.
fn lengthen(arg: &[u8]) -> Vec<u8> {
    let long = |letter| SWITCHES.iter().find(|switch| switch.0 == letter).map(|switch| switch.1.as_bytes());
    match arg {
        [b'-', letter, b'=', ..] if let Some(long) = long(*letter) => [b"--", long, &arg[2..]].concat(),
        _ => arg.to_vec(),
    }
}

fn read_text(process: &Process, file: &[u8]) -> Result<Str, Failure> {
    process
        .read_file(file)
        .map(|text| Str::lossy(&text))
        .map_err(|errno| Failure::new(format_args!("open {}: {errno}", file.as_bstr())))
}

impl Options {
    pub fn parse(guard: &Guard) -> Result<Self, Failure> {
        let process = guard.process;
        let mut options = Self::default();
        let args: Vec<_> = process.args().iter().skip(1).map(|arg| lengthen(arg)).collect();
        let mut parser = Parser::new(process, OPTIONS, &args);
        while let Some(arg) = parser.next_arg()? {
            match arg {
                Arg::Operand(operand) => options.files.push(operand.to_vec()),
                Arg::Option(Given { name: option @ ("arg" | "argjson"), .. }) => {
                    let (Some(name), Some(text)) = (parser.next_raw(), parser.next_raw()) else {
                        return Err(Failure::usage(format_args!("--{option} takes a name and a value")));
                    };
                    let value = if option == "arg" { Ok(Str::lossy(text).into()) } else { json::parse(guard, text) };
                    options.variables.insert(Str::lossy(name), value.map_err(|stop| stop.into_failure())?);
                }
                Arg::Option(option) => options.apply(process, option)?,
            }
        }
        if let Some(command @ (b"e" | b"eval" | b"ea" | b"eval-all")) = options.files.first().map(Vec::as_slice) {
            options.all_at_once = matches!(command, b"ea" | b"eval-all");
            options.files.remove(0);
        }
        let is_file =
            |name: &[u8]| name == b"-" || process.fs().metadata(name).is_ok_and(|metadata| !metadata.is_dir());
        match options.files.first().filter(|_| options.expression.is_none()) {
            Some(first) if !is_file(first) => options.expression = Some(Str::lossy(&options.files.remove(0))),
            Some(first) if first.ends_with(b".yq") => {
                options.expression = Some(read_text(process, &options.files.remove(0))?)
            }
            _ => {}
        }
        options.settle()?;
        Ok(options)
    }

    /// Checks the combination, and takes formats that were not given from the first file's name.
    fn settle(&mut self) -> Result<(), Failure> {
        let first = self.files.first().filter(|file| *file != b"-");
        if self.in_place && first.is_none() {
            return Err(Failure::new(
                "write in place flag only applicable when giving an expression and at least one file",
            ));
        } else if self.in_place && self.split.is_some() {
            return Err(Failure::new("write in place cannot be used with split file"));
        } else if self.null_input && !self.files.is_empty() {
            return Err(Failure::new("cannot pass files in when using null-input flag"));
        }
        if self.input.is_none() && self.front_matter.is_none() {
            let extension =
                first.and_then(|file| file.rsplit_once_str(".")).map(|(_, extension)| extension.to_str_lossy());
            self.input =
                extension.filter(|extension| extension.len() > 2).and_then(|extension| Format::named(&extension));
            self.output = self.output.or(self.input);
        }
        Ok(())
    }

    fn apply(&mut self, process: &Process, option: Given) -> Result<(), Failure> {
        let switch = SWITCHES.iter().find(|switch| Some(switch.0) == option.letter);
        let name = switch.map_or(option.name, |switch| switch.1);
        let value = option.bytes().strip_prefix(b"=").filter(|_| option.letter.is_some()).unwrap_or(option.bytes());
        let option = Given { value: option.value.map(|_| value), ..option };
        let (text, settings) = (Str::lossy(value), &mut self.settings);
        let on = || option.value.map_or(Ok(true), |_| option.parse::<bool>("boolean"));
        let format = || match Format::named(&text) {
            None if !matches!(&*text, "auto" | "a") => {
                Err(Failure::new(format_args!("format '{text}' is unknown or not supported in this sandbox")))
            }
            format => Ok(format),
        };
        let answer = |text: &str| process.stdout().write_all(text.as_bytes()).and(Err(Failure::Exit(0)));
        match name {
            "inplace" => self.in_place = on()?,
            "null-input" => self.null_input = on()?,
            "exit-status" => self.exit_status = on()?,
            "unwrapScalar" => self.unwrap = Some(on()?),
            "prettyPrint" => settings.pretty = on()?,
            "no-doc" => self.no_separators = on()?,
            "nul-output" => self.nul_output = on()?,
            "input-format" => self.input = format()?,
            "output-format" => self.output = format()?,
            "yaml-output" => self.output = Some(Format::Yaml),
            "tojson" => self.output = Some(Format::Json),
            "indent" => settings.indent = option.parse::<u8>("indent")?.into(),
            "split-exp" => self.split = Some(text),
            "split-exp-file" => self.split = Some(read_text(process, value)?),
            "front-matter" => {
                self.front_matter =
                    Some(option.choose(&[("extract", FrontMatter::Extract), ("process", FrontMatter::Process)])?)
            }
            "from-file" => self.expression = Some(read_text(process, value)?),
            "expression" => self.expression = Some(text),
            "yaml-compact-seq-indent" => settings.compact_sequences = on()?,
            "colors" => settings.colors = on()?,
            "no-colors" => settings.colors &= !on()?,
            "csv-separator" => match value {
                [separator] => settings.csv_separator = Some(*separator),
                b"\\t" => settings.csv_separator = Some(b'\t'),
                _ => return Err(Failure::new("--csv-separator takes one ASCII character")),
            },
            "csv-auto-parse" => settings.csv_auto_parse = on()?,
            "properties-array-brackets" => settings.properties_brackets = on()?,
            "properties-separator" => settings.properties_separator = text,
            "shell-key-separator" => settings.shell_separator = text,
            "xml-attribute-prefix" => settings.xml_attribute_prefix = text,
            "xml-content-name" => settings.xml_content_name = text,
            "xml-skip-directives" => settings.xml_skip_directives = on()?,
            "xml-skip-proc-inst" => settings.xml_skip_instructions = on()?,
            // Merges always follow the specification.
            "yaml-fix-merge-anchor-to-spec" => {}
            "version" => answer("yq (sunaba, after mikefarah/yq) version v4.53.2\n")?,
            "h" => answer(&super::COMMAND.help())?,
            _ => return Err(option.unsupported()),
        }
        Ok(())
    }
}
