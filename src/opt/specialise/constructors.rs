//! Specialisation on constructor patterns: a loop that builds what its next turn takes apart
//! passes the fields instead.
//!
//! ```text
//! last xs = case xs of Cons x ys -> case ys of { Nil -> x; Cons z zs -> last (Cons z zs) }
//! ```
//! becomes
//! ```text
//! last xs = case xs of Cons x ys -> case ys of { Nil -> x; Cons z zs -> last@Cons z zs }
//! last@Cons x ys = case ys of { Nil -> x; Cons z zs -> last@Cons z zs }
//! ```
//!
//! A loop over a short list that is written out is unrolled in the same way.

use super::pattern::Pattern;
use super::usage::Usage;
use super::{Goal, Key, Specialiser};
use crate::ir::{Con, Expr, Global, Kind};

/// The longest list that a loop is unrolled for.
const LONGEST: usize = 4;

impl Specialiser<'_, '_> {
    pub(super) fn on_constructors(
        &mut self,
        function: Global,
        args: &[Expr],
    ) -> Option<(Key, Global)> {
        let profile = &self.profiles[function];
        let is_unpacked = self.optimiser.copies.unpacked.contains(&function);
        let pattern = |(arg, usage): (&Expr, &Usage)| {
            let Kind::Con(con, fields) = &self.shapes.view(arg).kind else { return None };
            if !usage.matched || usage.accumulates || profile.obstructs {
                return None;
            }
            // Going on into a list would peel off one cell after another.
            let is_record = self.optimiser.program.constructors.family_of(*con).members.len() == 1;
            let unpacks = self.goal == Goal::Constructors && (is_record || !is_unpacked);
            let list = self.list(arg, LONGEST).filter(|_| !usage.lengthens && !is_unpacked);
            list.or_else(|| unpacks.then(|| Pattern::Con(*con, vec![Pattern::Hole; fields.len()])))
        };
        let patterns: Vec<_> = args.iter().zip(&profile.params).map(pattern).collect();
        if !profile.recursive || patterns.iter().all(Option::is_none) {
            return None;
        }
        let patterns = patterns.into_iter().map(|it| it.unwrap_or(Pattern::Hole)).collect();
        self.copy_for(self.key(function, patterns), Goal::Constructors)
    }

    /// A whole list of at most `length` elements.
    fn list(&self, expr: &Expr, length: usize) -> Option<Pattern> {
        let Kind::Con(con, fields) = &self.shapes.view(expr).kind else { return None };
        let fields = match (*con, &fields[..]) {
            (Con::NIL, _) => Vec::new(),
            (Con::CONS, [head, tail]) => {
                vec![literal(head), self.list(tail, length.checked_sub(1)?)?]
            }
            _ => return None,
        };
        Some(Pattern::Con(*con, fields))
    }
}

fn literal(expr: &Expr) -> Pattern {
    match &expr.kind {
        Kind::Int(value) => Pattern::Int(*value),
        Kind::Char(code) => Pattern::Char(*code),
        Kind::Con(con, fields) if fields.is_empty() => Pattern::Con(*con, Vec::new()),
        _ => Pattern::Hole,
    }
}
