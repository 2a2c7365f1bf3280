//! Compile errors: where, what, and what may have been meant.

use std::fmt;

use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

use crate::source::{Source, Span};

/// How many errors are shown. Later ones mostly follow from the first.
pub(crate) const MAX_SHOWN: usize = 20;
/// Longer source lines are not quoted.
const MAX_QUOTED_BYTES: usize = 400;

/// An error, before it is set against its source text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Problem {
    pub span: Span,
    message: String,
    help: Option<String>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Problem {
        Problem { span, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    /// Suggests the candidate closest to `name`, if one is close.
    pub fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Problem {
        match closest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }
}

/// The candidate that `name` is most likely a slip for.
pub(crate) fn closest<'a>(name: &str, among: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (name.len() / 3).min(3);
    among
        .filter(|other| other.len().abs_diff(name.len()) <= tolerance && other.len() < 100)
        .map(|other| (strsim::osa_distance(name, other), other))
        .filter(|&(distance, _)| (1..=tolerance).contains(&distance))
        .min()
        .map(|(_, other)| other)
}

/// One compile error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
    pub help: Option<String>,
    /// The source line, with the fault underlined.
    excerpt: String,
}

impl Diagnostic {
    fn new(Problem { span, message, help }: Problem, source: &Source) -> Diagnostic {
        Diagnostic {
            file: source.name().to_string(),
            line: span.line,
            column: span.column,
            message,
            help,
            excerpt: excerpt(source, span).unwrap_or_default(),
        }
    }
}

fn excerpt(source: &Source, span: Span) -> Option<String> {
    let text = source.text();
    let start = span.start as usize;
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
    let line = &text[line_start..line_end];
    if line.len() > MAX_QUOTED_BYTES || line.chars().any(|c| c.is_control() && c != '\t') {
        return None;
    }
    let label = Label::primary((), start..line_end.min(span.end as usize));
    let config = term::Config { tab_width: 8, chars: term::Chars::ascii(), ..Default::default() };
    let report = Report::error().with_label(label);
    let whole = term::emit_into_string(&config, &SimpleFile::new("", text), &report).ok()?;
    // Its first two lines give the severity and the place, which the heading has already.
    Some(whole.trim_end().lines().skip(2).flat_map(|line| ["\n", line]).collect())
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { file, line, column, message, help, excerpt } = self;
        write!(f, "{file}:{line}:{column}: error: {message}{excerpt}")?;
        help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

/// The errors in a program, in the order in which they appear. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics {
    shown: Vec<Diagnostic>,
    omitted: usize,
}

impl Diagnostics {
    pub(crate) fn new(mut problems: Vec<Problem>, sources: &[Source]) -> Diagnostics {
        problems.sort();
        problems.dedup();
        let omitted = problems.len().saturating_sub(MAX_SHOWN);
        let set = |problem: Problem| {
            let source = &sources[problem.span.file as usize];
            Diagnostic::new(problem, source)
        };
        Diagnostics { shown: problems.into_iter().take(MAX_SHOWN).map(set).collect(), omitted }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.shown.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown: Vec<_> = self.iter().map(Diagnostic::to_string).collect();
        f.write_str(&shown.join("\n\n"))?;
        match self.omitted {
            0 => Ok(()),
            omitted => write!(f, "\n\nand {omitted} more"),
        }
    }
}

impl std::error::Error for Diagnostics {}

/// "1 field", "2 fields".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
