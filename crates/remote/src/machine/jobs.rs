//! Jobs that outlive this process. All that is known of one is in a directory on the machine, named by its label:
//!
//! | File | Holds |
//! | --- | --- |
//! | `started` | The time in seconds, written with the directory, which is what uses the label up |
//! | `owner`, `claim` | The process ids of the job's program and of its supervisor |
//! | `stdout`, `stderr` | All output |
//! | `cancelled` | Nothing; a caller asked for a stop |
//! | `exit` | The exit code and the time, written last |
//!
//! A later layout gets a directory other than `jobs`.

use sunaba_backend::jobs::{MAX_LOG_BYTES, Receipt, Slice, State, Window, label_used, no_such_job};
use sunaba_backend::posix::quote;
use sunaba_backend::{Error, ErrorKind, Exec, Result, Sha256, Stream};

use super::call::SUPERVISE;
use super::{Answer, Machine, QUERY_TIME};
use crate::http::unreadable;
use crate::link::Run;
use crate::runtime::Patience;

const LABEL_USED: i32 = 17;
const NO_SUCH_JOB: i32 = 18;

const NOW: &str = r#""${EPOCHREALTIME:-$(date +%s)}""#;

/// Prints `LABEL STATE STARTED [CODE FINISHED]`. It looks for the process first: a job writes `exit` before it ends.
const STATUS: &str = r#"status() {
  local dir=$1 state=lost started= owner= ending=
  read -r started <"$dir/started"
  if read -r owner <"$dir/owner"; then
    kill -0 "$owner" && { [ ! -d /proc/self ] || grep -qF "$dir/run" "/proc/$owner/cmdline"; } && state=running
  elif [ -z "$started" ] || (($(date +%s) - ${started%%[.,]*} < 120)); then state=running
  fi
  read -r ending <"$dir/exit" && state=finished
  if [ -e "$dir/cancelled" ]; then case $state:$ending in finished:130\ * | lost:*) state=cancelled ;; esac; fi
  echo "${dir##*/} $state ${started:-?} $ending"
} 2>/dev/null"#;

impl Machine {
    pub fn start_job(&self, label: &str, exec: &Exec) -> Result<()> {
        let names = self.job_names(label)?;
        // Output also goes where the service's own tools look for it.
        let program = format!(
            r#"{names}
echo $$ >"$dir/owner"; rm -f "$dir/run"
{}
log() {{ trap '' PIPE; exec tee -a "$dir/$1" 2>/dev/null; }}
{{ {{ (supervise); echo $? >"$dir/code"; }} 2>&1 >&9 9>&- | log stderr >&2 9>&-; }} 9>&1 | log stdout
read -r code <"$dir/code" || exit 137
echo "$code" {NOW} >"$dir/code" && mv "$dir/code" "$dir/exit"
exit "$code""#,
            self.definitions(exec, exec.timeout)?
        );
        let stashed = quote(&self.stash(program.as_bytes())?);
        let claim = format!(
            r#"{names}
mkdir "$dir" || {{ rm -f {stashed}; [ -d "$dir" ] && exit {LABEL_USED}; exit 1; }}
echo {NOW} >"$dir/started" && : >"$dir/stdout" && : >"$dir/stderr" && mv {stashed} "$dir/run""#
        );
        match self.command(&claim, QUERY_TIME)? {
            Answer { code: LABEL_USED, .. } => return Err(label_used(label)),
            answer => answer.success("start the job")?,
        };
        let shell = |command: &str| {
            let patience = Patience::within(QUERY_TIME);
            let run = Run { login: true, ..Run::new(command, &patience) };
            let mut answer = Answer::default();
            answer.code = self.run(&run, &mut |_, bytes| answer.stderr.extend(bytes.iter().take(4096)))?;
            answer.success("start the job").map(drop).map_err(|error| Error::validation(error.message))
        };
        self.link.start_job(label, &format!("{}/run", self.job_directory(label)), &shell).map_err(|error| {
            if matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Api) {
                return error
                    .with_hint(format!("The job may have started: look '{label}' up before you start another."));
            }
            // It was refused, so the label is still free. The refusal is the error to report.
            let _ = self.query(&format!("{names}\nrm -rf \"$dir\""));
            error
        })
    }

    pub fn job(&self, label: &str) -> Result<Receipt> {
        let line = self.about_job(label, &format!("{STATUS}\nstatus \"$dir\""))?;
        parse_status(String::from_utf8_lossy(&line).trim_end())
    }

    pub fn jobs(&self) -> Result<Vec<Receipt>> {
        let program = format!(
            "{STATUS}\nshopt -s nullglob; for dir in {}*; do status \"$dir\"; done",
            quote(&self.job_directory(""))
        );
        let lines = self.query(&program)?.success("list the jobs")?;
        let mut receipts = String::from_utf8_lossy(&lines).lines().map(parse_status).collect::<Result<Vec<_>>>()?;
        receipts.sort_by_key(|receipt| receipt.started_ms);
        Ok(receipts)
    }

    pub fn read_log(&self, label: &str, stream: Stream, window: Window) -> Result<Slice> {
        let file = if stream == Stream::Stdout { "stdout" } else { "stderr" };
        let (since, reach) = match window {
            Window::From(since) => (since, "size".to_owned()),
            Window::Last(since) => (since, MAX_LOG_BYTES.to_string()),
        };
        let program = format!(
            r#"size=$(wc -c <"$dir/{file}") || exit
start={}; ((start <= size)) || start=$((size)); ((start >= size - {reach})) || start=$((size - {reach}))
echo $((size))
((start == size)) || tail -c +$((start + 1)) "$dir/{file}" 2>/dev/null | head -c $((size - start < {MAX_LOG_BYTES} ? size - start : {MAX_LOG_BYTES}))"#,
            since.min(i64::MAX as u64)
        );
        let answer = self.about_job(label, &program)?;
        let mut parts = answer.splitn(2, |&byte| byte == b'\n');
        let size = parts.next().and_then(|size| std::str::from_utf8(size).ok()?.parse().ok());
        let size = size.ok_or_else(|| unreadable("the machine", "no size for a log"))?;
        Ok(Slice { start: window.start(size), bytes: parts.next().unwrap_or_default().to_vec(), size })
    }

    pub fn cancel_job(&self, label: &str) -> Result<()> {
        let program = format!(
            r#"{STATUS}
{SUPERVISE}
running() {{ [[ $(status "$dir") == *" running "* ]]; }}
running || exit 0
: >"$dir/cancelled"
stop || exit
[ -e "$dir/owner" ] || echo 130 {NOW} >"$dir/exit"
for ((round = 0; round < 200; round++)); do running || exit 0; sleep 0.05; done
exit 1"#
        );
        self.about_job(label, &program).map(drop)
    }

    fn about_job(&self, label: &str, program: &str) -> Result<Vec<u8>> {
        match self.query(&format!("{}\n[ -d \"$dir\" ] || exit {NO_SUCH_JOB}\n{program}", self.job_names(label)?))? {
            Answer { code: NO_SUCH_JOB, .. } => Err(no_such_job(label)),
            answer => answer.success(&format!("reach the job '{label}'")),
        }
    }

    fn job_directory(&self, label: &str) -> String {
        format!("{}/jobs/{label}", self.state)
    }

    /// The mark on a job's processes follows from its directory, so that any process can find them.
    fn job_names(&self, label: &str) -> Result<String> {
        let directory = self.job_directory(label);
        Ok(format!("dir={} id={}; claim=$dir/claim", quote(&directory), Sha256::of(directory.as_bytes())?))
    }
}

fn parse_status(line: &str) -> Result<Receipt> {
    let words: Vec<&str> = line.split(' ').collect();
    let state = match words.get(1) {
        Some(&"running") => State::Running,
        Some(&"finished") => State::Finished,
        Some(&"cancelled") => State::Cancelled,
        Some(&"lost") => State::Lost,
        _ => return Err(unreadable("the machine", &format!("{line:?} as the state of a job"))),
    };
    let time = |at: usize| Some((words.get(at)?.replace(',', ".").parse::<f64>().ok()? * 1000.0) as u64);
    let exit_code = words.get(3).and_then(|code| code.parse().ok()).filter(|_| state == State::Finished);
    Ok(Receipt { exit_code, started_ms: time(2), finished_ms: time(4), ..Receipt::new(words[0], state) })
}
