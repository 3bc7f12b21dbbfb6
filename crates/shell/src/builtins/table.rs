//! Every builtin with its usage and help.

use super::{
    Builtin, alias, complete, declare, directory, flow, help, history, jobs, limits, lookup, printf, read, set,
    signals, test, unset,
};

macro_rules! builtins {
    ($($name:literal => $run:expr, $usage:literal, $help:literal;)*) => {
        /// Sorted by name.
        pub static BUILTINS: &[Builtin] = &[$(Builtin { name: $name, run: $run, usage: $usage, help: $help }),*];

        pub fn find(name: &[u8]) -> Option<&'static Builtin> {
            $(if name == $name.as_bytes() {
                return Some(&Builtin { name: $name, run: $run, usage: $usage, help: $help });
            })*
            None
        }
    };
}

builtins! {
    "." => flow::source, ". filename [arguments]",
        "Run the commands of a file in this shell.\n\
         The same as `source`.";
    ":" => |_, _| Ok(0), ":",
        "Do nothing, successfully.";
    "[" => test::bracket, "[ arg... ]",
        "Exit with the truth of an expression.\n\
         The same as `test`, with a closing `]`.";
    "alias" => alias::alias, "alias [-p] [name[=value] ... ]",
        "Define or show aliases.\n\
         Scripts expand them only after `shopt -s expand_aliases`, and from the next line on.";
    "bg" => jobs::resume, "bg [job_spec ...]",
        "Continue stopped jobs in the background.\n\
         Needs `set -m`.";
    "bind" => history::bind,
        "bind [-lpsvPSVX] [-m keymap] [-f filename] [-q name] [-u name] [-r keyseq] [-x \
         keyseq:shell-command] [keyseq:readline-function or readline-command]",
        "Set key bindings.\n\
         There is no line editing here, so this only warns.";
    "break" => flow::leave_loop, "break [n]",
        "Leave the innermost loop, or n loops.";
    "builtin" => lookup::builtin, "builtin [shell-builtin [arg ...]]",
        "Run a builtin, even if a function has its name.";
    "caller" => flow::caller, "caller [expr]",
        "Show where the current function was called.\n\
         With a number, show the line, function and file that many calls back.";
    "cd" => directory::cd, "cd [-L|[-P [-e]] [-@]] [dir]",
        "Change the working directory.\n\
         The default is $HOME, `-` is $OLDPWD, and $CDPATH is searched. -P resolves symbolic links.";
    "command" => lookup::command, "command [-pVv] command [arg ...]",
        "Run a builtin or program, ignoring functions.\n\
         -v prints what a name would run and -V describes it. -p searches the default path.";
    "compgen" => complete::compgen,
        "compgen [-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C \
         command] [-X filterpat] [-P prefix] [-S suffix] [word]",
        "List the names that start with a word.\n\
         -a aliases, -b builtins, -c commands, -d directories, -e exported variables, -f files, -k keywords,\n\
         -v variables, -A function functions, -G matches of a glob, -W words of a list.";
    "complete" => complete::complete,
        "complete [-abcdefgjksuv] [-pr] [-DEI] [-o option] [-A action] [-G globpat] [-W wordlist] [-F \
         function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [name ...]",
        "Record how to complete a command's arguments.\n\
         -p shows the records and -r removes them. Nothing here uses them.";
    "compopt" => complete::compopt, "compopt [-o|+o option] [-DEI] [name ...]",
        "Change the options of a completion.";
    "continue" => flow::leave_loop, "continue [n]",
        "Start the next turn of the innermost loop, or of the nth.";
    "declare" => declare::declare,
        "declare [-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]",
        "Set or show variables and their attributes.\n\
         -a indexed array, -A associative array, -i integer, -l lower case, -u upper case, -n name reference,\n\
         -r read-only, -x exported; `+` removes an attribute. -p shows variables, -f functions, -F their names.\n\
         In a function the variables are local, unless -g is given.";
    "dirs" => directory::dirs, "dirs [-clpv] [+N] [-N]",
        "Show the directory stack.\n\
         -c clears it, -l spells out ~, -p prints one a line, -v numbers them.";
    "disown" => jobs::disown, "disown [-h] [-ar] [jobspec ... | pid ...]",
        "Forget jobs.\n\
         -a takes all, -r the running ones. They still end with the call.";
    "echo" => printf::echo, "echo [-neE] [arg ...]",
        "Print the arguments and a newline.\n\
         -n omits the newline. -e replaces backslash escapes; -E does not.";
    "enable" => lookup::enable, "enable [-a] [-dnps] [-f filename] [name ...]",
        "Switch builtins on, or with -n off.\n\
         Without names, list them. Builtins cannot be loaded from files.";
    "eval" => flow::eval, "eval [arg ...]",
        "Join the arguments and run them as commands.";
    "exec" => flow::exec, "exec [-cl] [-a name] [command [argument ...]] [redirection ...]",
        "Replace the shell with a program.\n\
         Without one, the redirections stay in force. -a sets its name and -c empties its environment.";
    "exit" => flow::exit, "exit [n]",
        "End the shell with status n, or that of the last command.";
    "export" => declare::export, "export [-fn] [name[=value] ...] or export -p",
        "Pass variables to programs.\n\
         -f passes functions, -n stops passing, -p lists.";
    "false" => |_, _| Ok(1), "false",
        "Fail.";
    "fc" => history::fc, "fc [-e ename] [-lnr] [first] [last] or fc -s [pat=rep] [command]",
        "List entries of the history, with -l.\n\
         -n omits the numbers and -r reverses the order. Editing and repeating entries are not supported.";
    "fg" => jobs::resume, "fg [job_spec]",
        "Continue a job and wait for it.\n\
         Needs `set -m`.";
    "getopts" => set::getopts, "getopts optstring name [arg ...]",
        "Read the next option into a variable.\n\
         A letter followed by `:` takes a value, which goes in OPTARG. OPTIND is the next argument's number.\n\
         A leading `:` silences the errors. Fails when no options are left.";
    "hash" => lookup::hash, "hash [-lr] [-p pathname] [-dt] [name ...]",
        "Remember or show where programs are.\n\
         -r forgets all, -d forgets some, -t prints paths, -p sets one.";
    "help" => help::help, "help [-dms] [pattern ...]",
        "Describe builtins.\n\
         -d gives only the summary, -s only the usage.";
    "history" => history::history,
        "history [-c] [-d offset] [n] or history -anrw [filename] or history -ps arg [arg...]",
        "Show or change the history list.\n\
         -s adds an entry, -d deletes one, -c clears all, -r reads a file and -w writes one. Commands are not recorded.";
    "jobs" => jobs::jobs, "jobs [-lnprs] [jobspec ...] or jobs -x command [args]",
        "List the background jobs.\n\
         -l adds their pids, -p prints only those, -r shows running jobs, -s stopped ones.";
    "kill" => signals::kill, "kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]",
        "Send a signal, by default TERM, to processes or jobs.\n\
         -0 only tests that they exist. -l lists signals, or turns a name or a status into the other.";
    "let" => flow::evaluate, "let arg [arg ...]",
        "Evaluate arithmetic.\n\
         Fails if the last value is 0.";
    "local" => declare::local, "local [option] name[=value] ...",
        "Declare variables that last until the function returns.\n\
         Takes the options of `declare`. `local -` also restores the shell's options.";
    "logout" => flow::logout, "logout [n]",
        "End a login shell.";
    "mapfile" => read::mapfile,
        "mapfile [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]",
        "Read lines into an array, by default MAPFILE.\n\
         -t drops the line ends, -d sets them, -n limits the count, -s skips some, -O sets the first index.";
    "popd" => directory::popd, "popd [-n] [+N | -N]",
        "Leave the top directory of the stack, or remove the Nth.";
    "printf" => printf::printf, "printf [-v var] format [arguments]",
        "Print the arguments as the format says.\n\
         The format is as in C, and is reused until the arguments run out. %b replaces escapes, %q quotes for\n\
         the shell, and %(format)T shows a time. -v stores the result in a variable.";
    "pushd" => directory::pushd, "pushd [-n] [+N | -N | dir]",
        "Change directory, keeping the old one on a stack.\n\
         Without a directory, swap the top two. +N and -N rotate the stack.";
    "pwd" => directory::pwd, "pwd [-LP]",
        "Print the working directory.\n\
         -P resolves symbolic links.";
    "read" => read::read,
        "read [-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u \
         fd] [name ...]",
        "Read a line and split it into variables, by default REPLY.\n\
         -r keeps backslashes, -a fills an array, -d sets the line end, -n and -N count characters,\n\
         -t gives up after some seconds, -u reads another descriptor. Fails at the end of input.";
    "readarray" => read::mapfile,
        "readarray [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]",
        "Read lines into an array.\n\
         The same as `mapfile`.";
    "readonly" => declare::readonly, "readonly [-aAf] [name[=value] ...] or readonly -p",
        "Make variables, or with -f functions, unchangeable.";
    "return" => flow::leave_function, "return [n]",
        "Leave a function or a sourced file with status n, or that of the last command.";
    "set" => set::set, "set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]",
        "Set options and positional parameters, or list all variables.\n\
         -e exits on failure, -u makes unset variables errors, -x traces, -f turns globs off, -a exports all,\n\
         -C protects files from `>`, -o pipefail fails a pipeline if any stage does. `+` turns an option off.";
    "shift" => set::shift, "shift [n]",
        "Drop the first positional parameter, or the first n.";
    "shopt" => set::shopt, "shopt [-pqsu] [-o] [optname ...]",
        "Set (-s), unset (-u), test (-q) or list shell options.\n\
         Among them are extglob, globstar, nullglob, dotglob, nocasematch, lastpipe and expand_aliases.";
    "source" => flow::source, "source filename [arguments]",
        "Run the commands of a file in this shell.\n\
         A name without a slash is looked for in $PATH, then in the working directory.";
    "suspend" => jobs::suspend, "suspend [-f]",
        "Stop the shell until it gets SIGCONT.\n\
         There is no terminal to return to, so this fails.";
    "test" => test::test, "test [expr]",
        "Exit with the truth of an expression.\n\
         Files: -e exists, -f regular, -d directory, -L link, -s not empty, -r -w -x permitted, -nt -ot -ef.\n\
         Strings: -z, -n, =, !=, <, >. Integers: -eq -ne -lt -le -gt -ge. -v tests a variable and -o an option.\n\
         Combine with !, -a, -o and ( ).";
    "times" => limits::times, "times",
        "Show the CPU time used.\n\
         It is not measured here, and reads zero.";
    "trap" => signals::trap, "trap [-lp] [[arg] signal_spec ...]",
        "Run commands on a signal, or on EXIT, ERR, DEBUG or RETURN.\n\
         An empty action ignores the signal, and `-` restores it. -p lists the traps and -l the signals.";
    "true" => |_, _| Ok(0), "true",
        "Succeed.";
    "type" => lookup::describe, "type [-afptP] name [name ...]",
        "Say what a name would run.\n\
         -t prints one word, -p and -P a path, -a every meaning; -f skips functions.";
    "typeset" => declare::declare, "typeset [-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]",
        "Set or show variables and their attributes.\n\
         The same as `declare`.";
    "ulimit" => limits::ulimit, "ulimit [-SHabcdefiklmnpqrstuvxPRT] [limit]",
        "Show or set resource limits.\n\
         They are recorded but not enforced: the sandbox has its own.";
    "umask" => limits::umask, "umask [-p] [-S] [mode]",
        "Show or set the permissions that new files do not get.\n\
         -S uses letters.";
    "unalias" => alias::unalias, "unalias [-a] name [name ...]",
        "Remove aliases, or with -a all of them.";
    "unset" => unset::unset, "unset [-f] [-v] [-n] [name ...]",
        "Remove variables, array elements or functions.\n\
         -v means only variables, -f only functions, -n a name reference itself.";
    "wait" => jobs::wait, "wait [-fn] [-p var] [id ...]",
        "Wait for background jobs, and take the status of the last one named.\n\
         -n waits for the next to end, and -p stores its pid.";
}
