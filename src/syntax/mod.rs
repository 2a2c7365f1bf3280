//! Source text to syntax trees.
//!
//! The lexer is built from nom's combinators. The parser descends over its tokens, and applies
//! Haskell's layout rule as it goes. Operators stay in flat chains until their fixities are known.

pub(crate) mod ast;
mod bindings;
mod declarations;
mod expressions;
pub(crate) mod fixity;
mod lexer;
mod parser;
mod patterns;
mod token;
mod types;

use crate::diagnostic::Problem;
use crate::source::{MAX_SOURCE_BYTES, Span, too_large};

/// How deeply a program may nest. Each link of a chain, such as an operator, a statement or a
/// local definition, counts as a level.
pub const MAX_NESTING: usize = 10_000;

/// Parses the program's file number `file`, as much of it as can be.
pub(crate) fn parse(file: u32, text: &str, problems: &mut Vec<Problem>) -> ast::Module {
    if text.len() > MAX_SOURCE_BYTES {
        problems.push(Problem::new(Span::start_of(file), too_large()));
        return ast::Module::default();
    }
    parser::Parser::new(text, lexer::tokens(file, text)).module(problems)
}

pub(crate) fn too_deep(span: Span) -> Problem {
    Problem::new(span, format!("this is nested past the limit of {MAX_NESTING} levels"))
        .help("move a part of it to a top-level definition")
}
