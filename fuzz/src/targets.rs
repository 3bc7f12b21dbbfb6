//! What each target does with its input.

use std::io::Write;
use std::sync::LazyLock;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use sunaba_backend::Sha256;
use sunaba_vfs::Image;

use crate::input::Input;
use crate::sandbox::Sandbox;

/// The body of a target.
pub type Target = fn(&[u8]);

/// Each target, by the name of its program and of its folder in `kept/`.
pub const ALL: &[(&str, Target)] = &[
    ("arithmetic", arithmetic),
    ("awk", awk),
    ("commands", commands),
    ("date", date),
    ("git", git),
    ("git_files", git_files),
    ("jq", jq),
    ("make", make),
    ("patch", patch),
    ("regex", regex),
    ("sed", sed),
    ("shell", shell),
    ("snapshot", snapshot),
    ("yq", yq),
];

fn run(script: &str, input: &[u8]) {
    Sandbox::new(None).unwrap().run(script, &Input::parse(input));
}

/// A script that gives `command` the head as its arguments.
fn with_arguments(command: &str) -> String {
    format!(r#"mapfile -t -d $'\t' arguments < /tmp/head; {command} "${{arguments[@]}}""#)
}

fn in_repository() -> Sandbox {
    static REPOSITORY: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::prepared(include_str!("../repository.sh")));
    Sandbox::new(Some(REPOSITORY.capture())).unwrap()
}

/// The head is a script.
pub fn shell(input: &[u8]) {
    run("bash /tmp/head one '' 三", input);
}

/// The head is an expression, for each place in which the shell takes one.
pub fn arithmetic(input: &[u8]) {
    let script = r#"
        e=$(</tmp/head) a=(1 2 3) x=7 y=x+1 text=aé中; declare -A m=([k]=1)
        (echo $((e)); declare -i n=e; n+=e)
        (eval "echo \$(( $e )); (( $e ))")
        (echo "${text:e}" "${text:1:e}" "${a[@]:e:e}" "${@:e:e}")
        (a[e]=1; a+=(2); echo "${a[e]}" "${a[@]: -1}" "${a[-1]}"; unset 'a[e]')"#;
    run(script, input);
}

/// The head is a pattern, which is tried in each dialect on the file `text`.
pub fn regex(input: &[u8]) {
    let script = r#"
        p=$(</tmp/head); printf 'aab AB_1\n\né中\xff.\n' >> text; t=$(<text)
        grep -aoe "$p" text; grep -aEiwe "$p" text; grep -aPoe "$p" text
        [[ $t =~ $p ]]; shopt -s extglob; echo "${t//$p/x}" "${t%$p}""#;
    run(script, input);
}

/// The head is the arguments of `awk`.
pub fn awk(input: &[u8]) {
    run(&with_arguments("awk"), input);
}

/// The head is the arguments of `sed`.
pub fn sed(input: &[u8]) {
    run(&with_arguments("sed"), input);
}

/// The head is the arguments of `jq`.
pub fn jq(input: &[u8]) {
    run(&with_arguments("jq"), input);
}

/// The head is the arguments of `yq`.
pub fn yq(input: &[u8]) {
    run(&with_arguments("yq"), input);
}

/// The head is the arguments of `make`.
pub fn make(input: &[u8]) {
    run(&with_arguments("make"), input);
}

/// The head is the arguments of `patch`.
pub fn patch(input: &[u8]) {
    run(&with_arguments("patch"), input);
}

/// The head is the arguments of `date`.
pub fn date(input: &[u8]) {
    run(&with_arguments("date"), input);
}

/// The head is any command with its arguments.
pub fn commands(input: &[u8]) {
    run(&with_arguments(""), input);
}

/// The head is the arguments of `git`, in the repository that `repository.sh` makes.
pub fn git(input: &[u8]) {
    in_repository().run(&with_arguments("git"), &Input::parse(input));
}

/// As [`git`], for files that replace the repository's own. A loose object is given before its compression.
pub fn git_files(input: &[u8]) {
    let (sandbox, mut input) = (in_repository(), Input::parse(input));
    let is_loose = |name: &str| name.strip_prefix(".git/objects/").is_some_and(|rest| rest.find('/') == Some(2));
    for (name, data) in input.files.extract_if(.., |(name, _)| is_loose(name)) {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
        encoder.write_all(&data).unwrap();
        sandbox.write(&name, &encoder.finish().unwrap());
    }
    sandbox.run(&with_arguments("git"), &input);
}

/// The input is a snapshot without its checksum. What opens is used, and must give a snapshot that opens too.
pub fn snapshot(input: &[u8]) {
    let snapshot = [input, &Sha256::of(input).unwrap().0].concat();
    let Some(sandbox) = Image::decode(&snapshot).ok().and_then(|image| Sandbox::new(Some(image)).ok()) else { return };
    Sandbox::new(Some(Image::decode(&sandbox.capture().encode()).unwrap())).unwrap();
    let script = r#"
        ls -lR .; du .; find . -mtime 1 -o -printf '%t %A@ %k\n'; stat *
        for file in *; do [[ -f $file ]] && tail -c 9 "$file" && echo more >> "$file"; done
        cp -a . /tmp/copy; tar cf /tmp/tar .; rm -r /home"#;
    sandbox.run(script, &Input::default());
}
