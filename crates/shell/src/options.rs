//! The options of `set` and `shopt`.

macro_rules! options {
    (set { $($set:ident $set_name:literal $letter:literal,)* } shopt { $($shopt:ident $shopt_name:literal,)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Opt { $($set,)* $($shopt,)* }

        pub const SET_OPTIONS: &[(Opt, &str)] = &[$((Opt::$set, $set_name),)*];
        pub const SHOPT_OPTIONS: &[(Opt, &str)] = &[$((Opt::$shopt, $shopt_name),)*];
        /// The letter of each of `SET_OPTIONS`, or a blank.
        const LETTERS: &[u8] = &[$($letter,)*];
    };
}

options! {
    set {
        AllExport "allexport" b'a', BraceExpand "braceexpand" b'B', Emacs "emacs" b' ', ErrExit "errexit" b'e',
        ErrTrace "errtrace" b'E', FuncTrace "functrace" b'T', HashAll "hashall" b'h', HistExpand "histexpand" b'H',
        History "history" b' ', IgnoreEof "ignoreeof" b' ', Comments "interactive-comments" b' ',
        Keyword "keyword" b'k', Monitor "monitor" b'm', NoClobber "noclobber" b'C', NoExec "noexec" b'n',
        NoGlob "noglob" b'f', NoLog "nolog" b' ', Notify "notify" b'b', NoUnset "nounset" b'u', OneCmd "onecmd" b't',
        Physical "physical" b'P', PipeFail "pipefail" b' ', Posix "posix" b' ', Privileged "privileged" b'p',
        Verbose "verbose" b'v', Vi "vi" b' ', XTrace "xtrace" b'x',
    }
    shopt {
        AutoCd "autocd", AssocExpandOnce "assoc_expand_once", CdableVars "cdable_vars", CdSpell "cdspell",
        CheckHash "checkhash", CheckJobs "checkjobs", CheckWinSize "checkwinsize", CmdHist "cmdhist",
        Compat31 "compat31", Compat32 "compat32", Compat40 "compat40", Compat41 "compat41", Compat42 "compat42",
        Compat43 "compat43", Compat44 "compat44", CompleteFullQuote "complete_fullquote", DirExpand "direxpand",
        DirSpell "dirspell", DotGlob "dotglob", ExecFail "execfail", ExpandAliases "expand_aliases",
        ExtDebug "extdebug", ExtGlob "extglob", ExtQuote "extquote", FailGlob "failglob", ForceFignore "force_fignore",
        GlobAsciiRanges "globasciiranges", GlobSkipDots "globskipdots", GlobStar "globstar", GnuErrFmt "gnu_errfmt",
        HistAppend "histappend", HistReedit "histreedit", HistVerify "histverify", HostComplete "hostcomplete",
        HupOnExit "huponexit", InheritErrExit "inherit_errexit", InteractiveComments "interactive_comments",
        LastPipe "lastpipe", LitHist "lithist", LocalvarInherit "localvar_inherit", LocalvarUnset "localvar_unset",
        LoginShell "login_shell", MailWarn "mailwarn", NoEmptyCmdCompletion "no_empty_cmd_completion",
        NoCaseGlob "nocaseglob", NoCaseMatch "nocasematch", NoExpandTranslation "noexpand_translation",
        NullGlob "nullglob", PatsubReplacement "patsub_replacement", ProgComp "progcomp",
        ProgCompAlias "progcomp_alias", PromptVars "promptvars", RestrictedShell "restricted_shell",
        ShiftVerbose "shift_verbose", SourcePath "sourcepath", VarRedirClose "varredir_close", XpgEcho "xpg_echo",
    }
}

impl Opt {
    pub fn named(table: &[(Opt, &str)], name: &[u8]) -> Option<Opt> {
        table.iter().find(|(_, known)| known.as_bytes() == name).map(|(option, _)| *option)
    }

    pub fn from_letter(letter: u8) -> Option<Opt> {
        LETTERS.iter().position(|&known| known == letter && letter != b' ').map(|index| SET_OPTIONS[index].0)
    }
}

#[derive(Clone, Copy)]
pub struct Options(u128);

impl Default for Options {
    fn default() -> Options {
        use Opt::*;
        let on = [
            BraceExpand,
            HashAll,
            Comments,
            CheckWinSize,
            CmdHist,
            CompleteFullQuote,
            ExtQuote,
            ForceFignore,
            GlobAsciiRanges,
            GlobSkipDots,
            HostComplete,
            InteractiveComments,
            PatsubReplacement,
            ProgComp,
            PromptVars,
            SourcePath,
        ];
        Options(on.into_iter().fold(0, |bits, option| bits | 1 << option as u8))
    }
}

impl Options {
    #[inline]
    pub fn has(self, option: Opt) -> bool {
        self.0 & 1 << option as u8 != 0
    }

    /// Sets `option`, and those that go with it.
    pub fn set(&mut self, option: Opt, on: bool) {
        match option {
            Opt::Posix if on != self.has(option) => {
                self.set(Opt::ExpandAliases, on);
                self.set(Opt::ShiftVerbose, on);
                self.set(Opt::InheritErrExit, on || self.has(Opt::InheritErrExit));
            }
            Opt::ExtDebug => [Opt::FuncTrace, Opt::ErrTrace].into_iter().for_each(|other| self.set(other, on)),
            Opt::Vi if on => self.set(Opt::Emacs, false),
            Opt::Emacs if on => self.set(Opt::Vi, false),
            _ => {}
        }
        self.0 = self.0 & !(1 << option as u8) | u128::from(on) << option as u8;
    }

    /// The letters of `$-`.
    pub fn letters(self) -> Vec<u8> {
        b"abefhkmnptuvxBCEHPT"
            .iter()
            .copied()
            .filter(|&letter| Opt::from_letter(letter).is_some_and(|option| self.has(option)))
            .collect()
    }

    /// The value of `SHELLOPTS` or `BASHOPTS`.
    pub fn joined(self, table: &[(Opt, &str)]) -> String {
        table.iter().filter(|(option, _)| self.has(*option)).map(|(_, name)| *name).collect::<Vec<_>>().join(":")
    }
}
