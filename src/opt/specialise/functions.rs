//! Specialisation on function arguments, which turns unknown calls into known ones.
//!
//! ```text
//! map f xs = case xs of { Nil -> Nil; Cons y ys -> Cons (f y) (map f ys) }
//! shift n xs = map (plus n) xs
//! ```
//! becomes
//! ```text
//! map@plus a xs = case xs of { Nil -> Nil; Cons y ys -> Cons (a + y) (map@plus a ys) }
//! shift n xs = map@plus n xs
//! ```
//!
//! A call with more arguments than the function has parameters gets a copy that takes them all.

use super::pattern::Pattern;
use super::{Goal, Key, Specialiser};
use crate::ir::{Expr, Global, Kind};
use crate::machine::MESSAGE_PORT;
use crate::opt::Pass;

impl Specialiser<'_, '_> {
    pub(super) fn on_functions(
        &mut self,
        function: Global,
        args: &[Expr],
    ) -> Option<(Key, Global)> {
        let usages = &self.profiles[function].params;
        let pattern = |(index, arg): (usize, &Expr)| match usages.get(index) {
            Some(usage) if usage.accumulates => Pattern::Hole,
            Some(usage) if usage.applied => self.function_pattern(arg),
            Some(usage) if usage.matched => self.record_pattern(arg),
            // So that effect analysis can tell the message of `error` from output.
            Some(usage) if usage.addresses && arg.kind == Kind::Int(MESSAGE_PORT) => {
                Pattern::Int(MESSAGE_PORT)
            }
            _ => Pattern::Hole,
        };
        let key = self.key(function, args.iter().enumerate().map(pattern).collect());
        let is_new = args.len() > usages.len() || key.args.iter().any(|it| *it != Pattern::Hole);
        (is_new && self.optimiser.options.runs(Pass::Specialise))
            .then(|| self.copy_for(key, Goal::Functions))?
    }

    fn function_pattern(&self, arg: &Expr) -> Pattern {
        let partial = self.optimiser.program.as_partial(self.shapes.view(arg));
        partial.map_or(Pattern::Hole, |(function, args)| Pattern::Call(function, args.len()))
    }

    /// A constructor that holds nothing but known functions.
    fn record_pattern(&self, arg: &Expr) -> Pattern {
        let Kind::Con(con, fields) = &self.shapes.view(arg).kind else { return Pattern::Hole };
        let fields: Vec<_> = fields.iter().map(|field| self.function_pattern(field)).collect();
        if fields.is_empty() || fields.contains(&Pattern::Hole) {
            return Pattern::Hole;
        }
        Pattern::Con(*con, fields)
    }
}
