//! Tokens.

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    /// The column for the layout rule, where tab stops are eight apart.
    pub indent: u32,
    pub starts_line: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    Variable(Word<'a>),
    Constructor(Word<'a>),
    Operator(Word<'a>),
    /// A keyword, a reserved operator or a piece of punctuation. `!` and `~` are reserved only
    /// as prefixes.
    Reserved(&'a str),
    /// `M.do`.
    QualifiedDo(&'a str),
    Int(i128),
    Char(u32),
    Text(Vec<u32>),
    /// No token, for this reason.
    Invalid(&'static str),
    /// The end of the file, or of an item of a laid-out block.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub qualifier: Option<&'a str>,
    pub text: &'a str,
}
