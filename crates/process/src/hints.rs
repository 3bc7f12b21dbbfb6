//! What to tell a model that reaches for a program which a sandbox does not have.

use crate::Process;

const HINTS: &[(&str, &str)] = &[
    ("svn hg gh glab", "That program is not here. `git` is."),
    (
        "apt apt-get dpkg yum dnf apk pacman brew snap conda",
        "System packages cannot be installed here. `ls /usr/bin` lists the programs that exist.",
    ),
    (
        "gcc g++ cc c++ clang rustc cargo go javac java cmake",
        "There are no compilers here, and native programs cannot run. Write the job in an interpreter from `ls /usr/bin`.",
    ),
    (
        "docker podman kubectl systemctl service crontab",
        "There are no containers or services here. Run the commands directly.",
    ),
    ("sudo su doas", "There is one user here. Run the command without it."),
    ("vi vim nano emacs ed", "There is no terminal here. Edit files with `sed -i`, `patch` or a here-document."),
    ("perl ruby php lua", "That language is not here. awk, sed and `grep -P` cover most one-liners."),
    ("yarn pnpm", "Where there is `node`, use `npm` and `npx`. They read the same package.json."),
    (
        "ssh scp sftp rsync telnet ping dig nslookup",
        "There are no raw network connections here. Copy local files with `cp -a`.",
    ),
    ("top htop", "Use `ps` to list this sandbox's processes."),
    ("man info", "There are no manual pages here. Use `COMMAND --help`, or `help` for shell builtins."),
    (
        "python python3 pip pip3",
        "Python is switched off in this sandbox (option `python`). awk, jq and sqlite3 cover most data jobs.",
    ),
    (
        "pytest black pdftotext fc-list",
        "It comes with Python (option `python`) when the operator has installed the npm package sunaba-python-packages.",
    ),
    (
        "node nodejs js-exec npm npx",
        "JavaScript is switched off in this sandbox (option `javascript`). jq covers most JSON jobs.",
    ),
];

impl Process {
    /// One line, without a newline, to print after "command not found" for a well-known program.
    pub fn absence_hint(&self, name: &[u8]) -> Option<&'static str> {
        let hint = HINTS.iter().find(|hint| hint.0.split(' ').any(|known| known.as_bytes() == name))?;
        self.system().registry.get(name).is_none().then_some(hint.1)
    }
}
