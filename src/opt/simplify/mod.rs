//! The simplifier: inlining, case of case with join points, case of a known constructor, constant
//! folding, and the removal of dead bindings and of repeated evaluations.
//!
//! ```text
//! not b = case b of { False -> True; True -> False }
//! pick x y = let limit = 2 + 3 in case not (x <= limit) of { False -> x; True -> y }
//! ```
//! becomes
//! ```text
//! pick x y = case x <= 5 of { False -> y; True -> x }
//! ```
//!
//! It walks down to the expression that is evaluated first, and keeps what waits for that value as
//! a stack of frames. It never changes the order of evaluation. There are no lambdas, so a variable
//! that is named once is evaluated at most once, and its expression can move to where it is named.

mod bindings;
mod cases;
mod fold;
mod inline;
mod joins;
mod occurrences;
mod primitives;

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::{FxBuildHasher, FxHashMap};

use self::bindings::{Binding, Known};
use self::cases::{Context, Frame};
pub use self::inline::Inliner;
use self::occurrences::Occurrences;
use super::Optimiser;
use super::calls::CallGraph;
use super::cost::total_weight;
use crate::ir::build::{apply, var};
use crate::ir::{Expr, Global, Kind, Site, Var, deep};

impl Optimiser<'_> {
    /// Simplifies every definition, callees first.
    pub(super) fn simplify(&mut self) {
        let mut graph = CallGraph::new(self.program);
        self.inliner.reset();
        let weight = total_weight(self.program, graph.order());
        self.inliner.allowance = self.limit.saturating_sub(weight);
        self.inliner.has_run_away = weight > self.ceiling;
        self.inliner.sole_user = std::mem::take(&mut graph.sole_user);
        for global in graph.order() {
            self.simplify_definition(global);
            if !graph.breakers.contains(&global) {
                self.inliner.offer(self.program, global);
            }
        }
        self.inliner.sole_user.clear();
    }

    pub(super) fn simplify_definition(&mut self, global: Global) {
        let mut body = self.program[global].body.take();
        self.inliner.threshold = self.scaled(inline::WORTHWHILE, global);
        let size = body.size();
        self.inliner.fuel = inline::fuel_for(size);
        let mut uses = Occurrences::with_capacity(size / 2);
        uses.count(&mut body);
        let mut simplifier = Simplifier {
            optimiser: self,
            owner: global,
            uses,
            known: FxHashMap::with_capacity_and_hasher(size / 4, FxBuildHasher),
            trail: Vec::new(),
            around: Vec::new(),
        };
        self.program[global].body = simplifier.scope(body, Context::new());
    }
}

/// Either the finished expression, or the next one to simplify in the same context.
type Step = ControlFlow<Expr, Expr>;

struct Simplifier<'s, 'p> {
    optimiser: &'s mut Optimiser<'p>,
    owner: Global,
    uses: Occurrences,
    known: FxHashMap<Var, Known>,
    /// What was known before each fact that holds only in the current branch.
    trail: Vec<(Var, Option<Known>)>,
    /// The bindings to put around the expressions being simplified, the innermost last.
    around: Vec<Binding>,
}

impl Simplifier<'_, '_> {
    /// Simplifies `expr` in `context`, and keeps the new bindings and facts within the result.
    fn scope(&mut self, expr: Expr, context: Context) -> Expr {
        self.enclose(|this| this.run(expr, context))
    }

    /// Simplifies an expression that nothing is waiting for.
    fn lazy(&mut self, expr: Expr) -> Expr {
        let expr = self.resolve(expr);
        if matches!(expr.kind, Kind::Var(_) | Kind::Int(_) | Kind::Char(_)) {
            return expr;
        }
        self.scope(expr, Context::new())
    }

    fn lazy_all(&mut self, exprs: Vec<Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.lazy(expr)).collect()
    }

    /// Puts the bindings that `simplify` makes around its result, and forgets the facts it learns.
    fn enclose(&mut self, simplify: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (bindings, facts) = (self.around.len(), self.trail.len());
        let inner = deep(|| simplify(self));
        for (var, before) in self.trail.drain(facts..).rev() {
            match before {
                Some(known) => self.known.insert(var, known),
                None => self.known.remove(&var),
            };
        }
        self.around.drain(bindings..).rev().fold(inner, |body, binding| binding.around(body))
    }

    /// Records a fact for the rest of the current branch.
    fn learn(&mut self, var: Var, known: Known) {
        self.trail.push((var, self.known.insert(var, known)));
    }

    fn run(&mut self, mut expr: Expr, mut context: Context) -> Expr {
        loop {
            match self.step(expr, &mut context) {
                Continue(next) => expr = next,
                Break(done) => return done,
            }
        }
    }

    fn step(&mut self, expr: Expr, context: &mut Context) -> Step {
        let Expr { kind, site } = self.resolve(expr);
        match kind {
            Kind::Var(name) => self.variable(name, site, context),
            Kind::Global(global) => self.global(global, site, context),
            Kind::Int(_) | Kind::Char(_) | Kind::Con(..) => self.value(kind.at(site), context),
            Kind::Prim(prim, operands) => self.primitive(prim, operands, site, context),
            Kind::App(head, args) => {
                push_arguments(context, args, site);
                Continue(*head)
            }
            Kind::Let(name, bound, body) => {
                self.bind(name, *bound);
                Continue(*body)
            }
            Kind::LetRec(bindings, body) => {
                let bindings =
                    bindings.into_iter().map(|(it, bound)| (it, self.lazy(bound))).collect();
                self.around.push(Binding::LetRec(bindings));
                Continue(*body)
            }
            Kind::Case(case) => Continue(self.enter_case(case, site, context)),
            Kind::Join(join) => self.join(*join, site, context),
            Kind::Jump(label, args) => self.jump(label, args, site, context),
            Kind::Fail(_) => Break(kind.at(site)),
            Kind::Lam(..) => unreachable!("lambdas are lifted first"),
        }
    }

    fn variable(&mut self, name: Var, site: Site, context: &mut Context) -> Step {
        match (self.known.get(&name), context.last()) {
            (Some(Known::Partial(function, args)), Some(Frame::Apply { .. })) => {
                let function = Kind::Global(*function).at(site);
                push_arguments(context, args.clone(), site);
                Continue(function)
            }
            (Some(_), Some(Frame::Select { .. })) => self.evaluated(name, site, context),
            _ => self.rebuild(var(name, site), context),
        }
    }

    fn global(&mut self, global: Global, site: Site, context: &mut Context) -> Step {
        let arity = self.optimiser.program.arity(global);
        let head = Kind::Global(global).at(site);
        if arity == 0 {
            let Optimiser { inliner, program, .. } = &mut *self.optimiser;
            return match inliner.takes_constant(program, global, self.owner) {
                true => Continue(self.unfold(global).1),
                false => self.rebuild(head, context),
            };
        }
        let (mut args, site) = match context.pop_if(|it| matches!(it, Frame::Apply { .. })) {
            Some(Frame::Apply { args, site }) => (args, site),
            _ => (Vec::new(), site),
        };
        if args.len() < arity {
            return self.value(apply(head, args, site), context);
        }
        let extra = args.split_off(arity);
        push_arguments(context, extra, site);
        let kinds: Vec<_> = args.iter().map(|arg| self.classify(arg)).collect();
        if self.optimiser.inliner.takes_call(global, &kinds, !context.is_empty()) {
            let (params, body) = self.unfold(global);
            self.bind_all(params, args);
            return Continue(body);
        }
        if self.optimiser.inliner.always_fails(global) {
            context.clear();
        }
        push_arguments(context, args, site);
        self.rebuild(head, context)
    }

    fn unfold(&mut self, global: Global) -> (Vec<Var>, Expr) {
        let (params, mut body) = self.optimiser.program.unfold(global);
        self.uses.count(&mut body);
        (params, body)
    }
}

fn push_arguments(context: &mut Context, mut args: Vec<Expr>, site: Site) {
    if args.is_empty() {
        return;
    }
    if let Some(Frame::Apply { args: later, .. }) =
        context.pop_if(|frame| matches!(frame, Frame::Apply { .. }))
    {
        args.extend(later);
    }
    context.push(Frame::Apply { args, site });
}
