//! Primitives: their operands become atoms, and they are folded where those are known.

use std::ops::ControlFlow::Continue;

use super::bindings::Known;
use super::cases::Context;
use super::fold::{fold, reduce_strength};
use super::{Simplifier, Step};
use crate::ir::build::{force_all, test_constructor, var};
use crate::ir::{Expr, Kind, Prim, Site};
use crate::machine::FIELDS;

impl Simplifier<'_, '_> {
    pub(super) fn primitive(
        &mut self,
        prim: Prim,
        operands: Vec<Expr>,
        site: Site,
        context: &mut Context,
    ) -> Step {
        let mut operands: Vec<_> = operands.into_iter().map(|it| self.resolve(it)).collect();
        let program = &mut *self.optimiser.program;
        let is_ready = |operand: &Expr| match operand.kind {
            Kind::Global(global) => program.arity(global) > 0,
            _ => operand.is_atom(),
        };
        if let Some(last) = operands.iter().rposition(|operand| !is_ready(operand)) {
            let mut forced = Vec::new();
            for operand in &mut operands[..=last] {
                let name = match operand.kind {
                    Kind::Var(original) => program.namesake(original),
                    _ => program.fresh("n"),
                };
                // As if it had several uses, so that it does not move back into the operand.
                self.uses.set(name, 2);
                forced.push((name, std::mem::replace(operand, var(name, site))));
            }
            let rest = Kind::Prim(prim, operands).at(site);
            return Continue(force_all(forced, rest));
        }
        let folded = fold(prim, &operands, self.optimiser.config)
            .or_else(|| self.inspect(prim, &operands[0]))
            .or_else(|| self.match_constructor(prim, &operands, site))
            .or_else(|| reduce_strength(self.optimiser.program, prim, &operands, site));
        if let Some(result) = folded {
            return Continue(result.at(site));
        }
        for name in operands.iter().filter_map(Expr::as_var) {
            if !self.known.contains_key(&name) {
                self.learn(name, Known::Evaluated);
            }
        }
        self.rebuild(Kind::Prim(prim, operands).at(site), context)
    }

    /// The tag or a slot of a known value.
    fn inspect(&self, prim: Prim, operand: &Expr) -> Option<Kind> {
        let known = operand.as_var().and_then(|name| self.known.get(&name));
        let tag = match (prim, &operand.kind, known) {
            (Prim::Slot(slot), _, Some(Known::Con(_, fields))) if fields.len() <= FIELDS => {
                return Some(
                    fields.get(usize::from(slot)).map_or(Kind::Int(0), |it| it.kind.clone()),
                );
            }
            (Prim::Tag, Kind::Int(_), _) | (Prim::Tag, _, Some(Known::Integer)) => {
                Prim::INTEGER_TAG
            }
            (Prim::Tag, Kind::Char(_), _) => Prim::CHARACTER_TAG,
            (Prim::Tag, Kind::Global(_), _) | (Prim::Tag, _, Some(Known::Partial(..))) => {
                Prim::FUNCTION_TAG
            }
            (Prim::Tag, Kind::Con(con, _), _) | (Prim::Tag, _, Some(Known::Con(con, _))) => {
                self.optimiser.program.constructors[*con].tag.into()
            }
            _ => return None,
        };
        Some(Kind::Int(tag))
    }

    /// `x == C` as a case, which needs no call of `compare`.
    fn match_constructor(&mut self, prim: Prim, operands: &[Expr], site: Site) -> Option<Kind> {
        if !matches!(prim, Prim::Eq | Prim::Ne) {
            return None;
        }
        let (con, other) = match (&operands[0].kind, &operands[1].kind) {
            (_, Kind::Con(con, _)) => (*con, &operands[0]),
            (Kind::Con(con, _), _) => (*con, &operands[1]),
            _ => return None,
        };
        let program = &mut *self.optimiser.program;
        (!program.constructors.family_of(con).open)
            .then(|| test_constructor(program.fresh("c"), prim, other.clone(), con, site).kind)
    }
}
