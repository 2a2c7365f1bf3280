//! Join points: one with a single jump, or a small one, is replaced by its body.

use std::ops::ControlFlow::{Break, Continue};

use super::bindings::{Binding, Known};
use super::cases::Context;
use super::inline::Argument;
use super::{Simplifier, Step};
use crate::ir::{Expr, Join, Kind, Site, Var};
use crate::opt::cost::weight;

impl Simplifier<'_, '_> {
    pub(super) fn join(&mut self, join: Join, site: Site, context: &mut Context) -> Step {
        if self.uses.of(join.label) <= 1 {
            self.known.insert(join.label, Known::PendingJoin(join.params, join.body));
            return Continue(join.scope);
        }
        if self.is_too_wide(context, [&join.body, &join.scope]) {
            let inner = self.lazy(Kind::Join(Box::new(join)).at(site));
            return self.rebuild(inner, context);
        }
        let Join { label, params, body, scope } = join;
        let shared = self.share(std::mem::take(context));
        let body_context = self.instance(&shared);
        let body = self.scope(body, body_context);
        self.define_join(label, params, body);
        *context = self.instance(&shared);
        Continue(scope)
    }

    pub(super) fn define_join(&mut self, label: Var, params: Vec<Var>, body: Expr) {
        if is_tiny(&body) {
            self.known.insert(label, Known::TinyJoin(params, body));
        } else {
            if let Some(index) = tested_first(&body, &params)
                && weight(&body) <= self.optimiser.inliner.threshold / 3
            {
                self.known.insert(label, Known::TestingJoin(params.clone(), body.clone(), index));
            }
            self.around.push(Binding::Join(label, params, body));
        }
    }

    pub(super) fn jump(
        &mut self,
        label: Var,
        args: Vec<Expr>,
        site: Site,
        context: &mut Context,
    ) -> Step {
        let decides = match self.known.get(&label) {
            Some(Known::TestingJoin(.., index)) => self.classify(&args[*index]) == Argument::Value,
            _ => true,
        };
        let (params, body) = match self.known.get_mut(&label) {
            Some(Known::PendingJoin(params, body)) => (std::mem::take(params), body.take()),
            Some(Known::TinyJoin(params, body) | Known::TestingJoin(params, body, _))
                if decides =>
            {
                let (mut params, mut body) = (params.clone(), body.clone());
                self.optimiser.program.rename(&mut params, &mut body);
                self.uses.count(&mut body);
                // The body has its context within it already.
                context.clear();
                (params, body)
            }
            _ => return Break(Kind::Jump(label, self.lazy_all(args)).at(site)),
        };
        self.bind_all(params, args);
        Continue(body)
    }
}

/// The parameter whose value alone decides the first branch of `body`.
fn tested_first(body: &Expr, params: &[Var]) -> Option<usize> {
    let Kind::Case(case) = &body.kind else { return None };
    let [subject] = case.scrutinee.free_vars()[..] else { return None };
    let is_test =
        !case.alts.is_empty() && matches!(case.scrutinee.kind, Kind::Var(_) | Kind::Prim(..));
    params.iter().position(|&param| is_test && param == subject)
}

/// Whether copying `expr` costs no more than jumping to it.
fn is_tiny(expr: &Expr) -> bool {
    let mut atoms = matches!(expr.kind, Kind::Con(..) | Kind::Jump(..)) || expr.as_call().is_some();
    expr.for_each_child(|child| atoms &= child.is_atom());
    atoms || expr.is_atom() || expr.is_failure()
}
