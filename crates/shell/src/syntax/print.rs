//! Prints commands in bash's layout, for `declare -f`, `type`, `jobs` and `BASH_COMMAND`.

use bstr::ByteSlice;

use super::ast::{
    AndOr, ArmEnd, CaseArm, Command, Cond, Connector, ForEach, Kind, Pipeline, Redirect, RedirectOperator,
    RedirectSource, Timing,
};
use super::respell::respelled;
use crate::arith::Arith;
use crate::string::Str;

#[derive(Default)]
struct Printer {
    out: Vec<u8>,
    indent: usize,
    /// In a function each command gets its own line.
    in_function: bool,
    /// The bodies of here-documents, which follow the line that names them.
    deferred: Vec<u8>,
}

fn printed(in_function: bool, print: impl FnOnce(&mut Printer)) -> Str {
    let mut printer = Printer { in_function, ..Printer::default() };
    print(&mut printer);
    printer.flush_here_documents();
    printer.out.into()
}

pub fn function(name: &[u8], body: &Command) -> Str {
    printed(true, |printer| printer.function(name, body))
}

/// A function as the environment carries it.
pub fn exported_function(body: &Command) -> Str {
    printed(true, |printer| printer.function(b"", body))[1..].replacen("() \n{ \n    ", "() {  ", 1).into()
}

pub(super) fn list(list: &[AndOr]) -> Str {
    printed(false, |printer| printer.list(list))
}

pub fn and_or(item: &AndOr) -> Str {
    printed(false, |printer| printer.and_or(item))
}

/// The part of a command that runs by itself: all of a simple one, the first line of a loop or `case`.
pub fn head(command: &Command) -> Str {
    printed(false, |printer| match &command.kind {
        Kind::For(each) => printer.for_head("for ", each),
        Kind::Select(each) => printer.for_head("select ", each),
        Kind::Case { subject, .. } => printer.all(&[b"case ", &subject.raw, b" in "]),
        Kind::ArithFor(head) => printer.all(&[b"((", &head.test.raw, b"))"]),
        _ => printer.command(command),
    })
}

impl Printer {
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn all(&mut self, pieces: &[&[u8]]) {
        pieces.iter().for_each(|piece| self.out.extend_from_slice(piece));
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, separator: &str, print: impl Fn(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(separator);
            }
            print(self, item);
        }
    }

    fn flush_here_documents(&mut self) -> bool {
        let any = !self.deferred.is_empty();
        if any {
            self.out.push(b'\n');
            self.out.append(&mut self.deferred);
        }
        any
    }

    fn newline(&mut self, text: &str) {
        self.flush_here_documents();
        self.out.push(b'\n');
        self.out.resize(self.out.len() + self.indent * 4, b' ');
        self.text(text);
    }

    fn semicolon(&mut self) {
        // No `;` may follow a here-document's delimiter or a `&`.
        if !self.flush_here_documents() && !self.out.ends_with(b" &") {
            self.text(";");
        }
    }

    fn indented(&mut self, list: &[AndOr]) {
        self.indent += 1;
        self.newline("");
        self.list(list);
        self.indent -= 1;
    }

    fn block(&mut self, list: &[AndOr], closer: &str) {
        self.indented(list);
        self.semicolon();
        self.newline(closer);
    }

    fn list(&mut self, list: &[AndOr]) {
        for (index, item) in list.iter().enumerate() {
            self.and_or(item);
            if item.background {
                self.text(" &");
            }
            if index + 1 < list.len() {
                self.semicolon();
                if self.in_function && !item.background { self.newline("") } else { self.text(" ") }
            }
        }
    }

    fn and_or(&mut self, item: &AndOr) {
        self.pipeline(&item.first);
        for (connector, pipeline) in &item.rest {
            self.operator(if *connector == Connector::And { " &&" } else { " ||" });
            self.pipeline(pipeline);
        }
    }

    fn operator(&mut self, operator: &str) {
        self.text(operator);
        let after_document = self.flush_here_documents();
        self.text(if after_document { "  " } else { " " });
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        match pipeline.timed {
            Some(Timing::Default) => self.text("time "),
            Some(Timing::Posix) => self.text("time -p "),
            None => {}
        }
        if pipeline.negated {
            self.text("! ");
        }
        for (index, stage) in pipeline.stages.iter().enumerate() {
            if index > 0 {
                self.operator(" |");
            }
            self.command(stage);
        }
    }

    fn command(&mut self, command: &Command) {
        let start = self.out.len();
        self.kind(&command.kind);
        for redirect in &command.redirects {
            if self.out.len() > start {
                self.text(" ");
            }
            self.redirect(redirect);
        }
    }

    fn kind(&mut self, kind: &Kind) {
        match kind {
            Kind::Simple(simple) => {
                let assignments = simple.assignments.iter().map(|assignment| &assignment.raw);
                let words = assignments.chain(simple.words.iter().map(|word| &word.raw)).map(|raw| respelled(raw));
                self.separated(words, " ", |printer, word| printer.all(&[&word]));
            }
            Kind::Group(list) if self.in_function => {
                self.text("{ ");
                self.indented(list);
                self.newline("}");
            }
            Kind::Group(list) => {
                self.text("{ ");
                self.list(list);
                self.semicolon();
                self.text(" }");
            }
            Kind::Subshell(list) => {
                self.text("( ");
                self.list(list);
                self.flush_here_documents();
                self.text(" )");
            }
            Kind::If { branches, otherwise } => self.branches(branches, otherwise.as_deref()),
            Kind::While { until, condition, body } => {
                self.text(if *until { "until " } else { "while " });
                self.list(condition);
                self.semicolon();
                self.text(" do");
                self.block(body, "done");
            }
            Kind::For(each) | Kind::Select(each) => {
                self.for_head(if matches!(kind, Kind::For(_)) { "for " } else { "select " }, each);
                self.text(";");
                self.newline("do");
                self.block(&each.body, "done");
            }
            Kind::ArithFor(head) => {
                self.text("for ((");
                self.separated([&head.init, &head.test, &head.step], "; ", |printer, clause: &Arith| {
                    // bash stores an empty clause as `1`, so `for ((;;))` comes back as `for ((1; 1; 1))`.
                    printer.all(&[if clause.raw.is_empty() { b"1" } else { &clause.raw }]);
                });
                self.text("))");
                self.newline("do");
                self.block(&head.body, "done");
            }
            Kind::Case { subject, arms } => {
                self.all(&[b"case ", &subject.raw, b" in "]);
                self.indent += 1;
                arms.iter().for_each(|arm| self.case_arm(arm));
                self.indent -= 1;
                self.newline("esac");
            }
            Kind::Arith(arith) => self.all(&[b"((", &arith.raw, b"))"]),
            Kind::Cond(cond) => {
                self.text("[[ ");
                self.cond(cond);
                self.text(" ]]");
            }
            Kind::Function(function) => {
                self.text("function ");
                self.function(&function.name, &function.body);
            }
            Kind::Coproc { name, body } => {
                self.all(&[b"coproc ", name, b" "]);
                self.command(body);
            }
        }
    }

    /// bash has no `elif` in its tree, and so prints each as a nested `if`.
    fn branches(&mut self, branches: &[(Vec<AndOr>, Vec<AndOr>)], otherwise: Option<&[AndOr]>) {
        for (index, (condition, body)) in branches.iter().enumerate() {
            if index > 0 {
                self.newline("else");
                self.indent += 1;
                self.newline("");
            }
            self.text("if ");
            self.list(condition);
            self.semicolon();
            self.text(" then");
            self.indented(body);
            self.semicolon();
        }
        match otherwise {
            Some(list) => {
                self.newline("else");
                self.block(list, "fi");
            }
            None => self.newline("fi"),
        }
        for _ in 1..branches.len() {
            self.indent -= 1;
            self.text(";");
            self.newline("fi");
        }
    }

    fn for_head(&mut self, keyword: &str, each: &ForEach) {
        self.all(&[keyword.as_bytes(), &each.name, b" in "]);
        match &each.words {
            Some(words) => self.separated(words, " ", |printer, word| printer.all(&[&word.raw])),
            None => self.text("\"$@\""),
        }
    }

    fn case_arm(&mut self, arm: &CaseArm) {
        self.newline("");
        self.separated(&arm.patterns, " | ", |printer, pattern| printer.all(&[&pattern.raw]));
        self.text(")");
        if arm.body.is_empty() {
            self.text("\n")
        } else {
            self.indented(&arm.body)
        }
        self.newline(match arm.end {
            ArmEnd::Stop => ";;",
            ArmEnd::FallThrough => ";&",
            ArmEnd::TestNext => ";;&",
        });
    }

    fn function(&mut self, name: &[u8], body: &Command) {
        let outer = std::mem::replace(&mut self.in_function, true);
        self.all(&[name, b" () "]);
        self.newline("");
        if matches!(body.kind, Kind::Group(_)) {
            self.command(body);
        } else {
            self.text("{ ");
            self.indent += 1;
            self.newline("");
            self.command(body);
            self.indent -= 1;
            self.newline("}");
        }
        self.in_function = outer;
    }

    fn cond(&mut self, cond: &Cond) {
        match cond {
            Cond::All(operands) => self.separated(operands, " && ", Self::cond),
            Cond::Any(operands) => self.separated(operands, " || ", Self::cond),
            Cond::Not(inner) => {
                self.text("! ");
                self.cond(inner);
            }
            Cond::Group(inner) => {
                self.text("( ");
                self.cond(inner);
                self.text(" )");
            }
            Cond::Unary(letter, word) => self.all(&[&[b'-', *letter, b' '], &word.raw]),
            Cond::Match { subject, operator, pattern } => self.all(&[&subject.raw, b" ", operator, b" ", &pattern.raw]),
            Cond::Regex(left, right) => self.all(&[&left.raw, b" =~ ", &right.raw]),
            Cond::Binary(left, operator, right) => self.all(&[&left.raw, b" ", operator, b" ", &right.raw]),
        }
    }

    fn redirect(&mut self, redirect: &Redirect) {
        let (operator, default) = match &redirect.operator {
            RedirectOperator::Read => ("< ", 0),
            RedirectOperator::Write => ("> ", 1),
            RedirectOperator::Clobber => (">| ", 1),
            RedirectOperator::Append => (">> ", 1),
            // bash takes 1 as the default here when printing, so `<>` comes back as `0<>` and `1<>` as `<>`.
            RedirectOperator::ReadWrite => ("<> ", 1),
            RedirectOperator::DuplicateInput => ("<&", 0),
            RedirectOperator::DuplicateOutput => (">&", 1),
            RedirectOperator::WriteBoth => ("&> ", 1),
            RedirectOperator::AppendBoth => ("&>> ", 1),
            RedirectOperator::HereString => ("<<< ", 0),
            RedirectOperator::HereDocument { strip_tabs, .. } => (if *strip_tabs { "<<-" } else { "<<" }, 0),
        };
        let mut target = redirect.target.raw.clone();
        let names_descriptor =
            operator.ends_with('&') && target.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-');
        match &redirect.source {
            RedirectSource::Variable(name) => self.all(&[b"{", name, b"}"]),
            RedirectSource::Number(number) if *number != default => self.text(&number.to_string()),
            _ if operator == "<> " => self.text("0"),
            _ if names_descriptor => self.text(&default.to_string()),
            _ => {}
        }
        if let RedirectOperator::HereDocument { body, .. } = &redirect.operator
            && let Some(body) = body.get()
        {
            self.deferred.extend([&body.text[..], &body.delimiter, b"\n"].concat());
            // They differ if the delimiter was quoted. However that was done, bash prints single quotes.
            if target != body.delimiter {
                target = Str::concat(&[b"'", &body.delimiter, b"'"]);
            }
        }
        // bash prints every close with `>&`, so `<&-` comes back as `0>&-`.
        self.all(&[if names_descriptor && target == "-" { b">&" } else { operator.as_bytes() }, &target]);
    }
}
