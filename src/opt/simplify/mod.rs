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

mod cases;
mod fold;
mod inline;
mod occurrences;
mod primitives;

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashMap;

use self::cases::{Context, Frame};
use self::inline::Argument;
pub use self::inline::Inliner;
use self::occurrences::Occurrences;
pub use self::occurrences::retain;
use super::Optimiser;
use super::calls::CallGraph;
use super::cost::{program_weight, weight};
use super::terms::{apply, bind, force, var};
use crate::ir::{Con, Expr, Global, Join, Kind, Site, Var, deep};

/// How far into nested constructors the fields are given names, so that they can be known.
const NAMED_DEPTH: usize = 16;

impl Optimiser<'_> {
    /// Simplifies every definition, callees first.
    pub(super) fn simplify(&mut self) {
        let mut graph = CallGraph::new(self.program);
        self.inliner.reset();
        let weight = program_weight(self.program);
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
        self.inliner.fuel = 300 + 3 * body.size();
        let mut uses = Occurrences::default();
        uses.count(&mut body);
        let mut simplifier = Simplifier {
            optimiser: self,
            owner: global,
            uses,
            known: FxHashMap::default(),
            trail: Vec::new(),
            around: Vec::new(),
        };
        self.program[global].body = simplifier.scope(body, Context::new());
    }
}

/// What is known of a variable or label.
#[derive(Clone)]
enum Known {
    /// It is named once, and this is yet to be simplified there.
    Pending(Expr),
    /// It stands for this atom.
    Alias(Expr),
    Evaluated,
    Integer,
    /// The fields are atoms.
    Con(Con, Vec<Expr>),
    /// The arguments are atoms.
    Partial(Global, Vec<Expr>),
    /// A join point with one jump, yet to be simplified there.
    PendingJoin(Vec<Var>, Expr),
    /// A simplified join point that is no larger than a jump.
    TinyJoin(Vec<Var>, Expr),
    /// A small simplified join point that starts by testing the parameter at this index.
    TestingJoin(Vec<Var>, Expr, usize),
}

/// A binding that will enclose the expression being simplified.
enum Binding {
    Let(Var, Expr),
    LetRec(Vec<(Var, Expr)>),
    Join(Var, Vec<Var>, Expr),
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
    around: Vec<Binding>,
}

impl Simplifier<'_, '_> {
    /// Simplifies `expr` in `context`, and keeps the new bindings and facts within the result.
    fn scope(&mut self, expr: Expr, context: Context) -> Expr {
        self.enclose(|this| this.run(expr, context))
    }

    fn lazy(&mut self, expr: Expr) -> Expr {
        self.scope(expr, Context::new())
    }

    fn lazy_all(&mut self, exprs: Vec<Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.lazy(expr)).collect()
    }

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

    /// What a variable stands for. A pending expression is handed over to the caller.
    fn resolve(&mut self, mut expr: Expr) -> Expr {
        while let Kind::Var(name) = expr.kind {
            match self.known.get_mut(&name) {
                Some(Known::Pending(bound)) => expr = bound.take(),
                Some(Known::Alias(atom)) => expr.kind = atom.kind.clone(),
                _ => break,
            }
        }
        expr
    }

    fn classify<'e>(&'e self, mut arg: &'e Expr) -> Argument {
        while let Kind::Var(name) = arg.kind {
            match self.known.get(&name) {
                Some(Known::Pending(bound) | Known::Alias(bound)) => arg = bound,
                Some(Known::Con(..) | Known::Partial(..)) => return Argument::Value,
                _ => return Argument::Unknown,
            }
        }
        match self.optimiser.program.is_value(arg) {
            true => Argument::Value,
            false if arg.is_atom() => Argument::Unknown,
            false => Argument::Thunk,
        }
    }

    fn bind(&mut self, name: Var, bound: Expr) {
        match self.uses.of(name) {
            0 => {}
            1 if !self.optimiser.selectors.pins(&bound) => {
                self.known.insert(name, Known::Pending(bound));
            }
            _ => {
                let bound = self.lazy(bound);
                self.name(name, bound, NAMED_DEPTH);
            }
        }
    }

    fn bind_all(&mut self, names: Vec<Var>, bounds: impl IntoIterator<Item = Expr>) {
        names.into_iter().zip(bounds).for_each(|(name, bound)| self.bind(name, bound));
    }

    /// Binds a simplified expression, and records what it is.
    fn name(&mut self, name: Var, mut bound: Expr, depth: usize) {
        let mut core = &bound;
        while let Kind::Let(_, _, body) = &core.kind {
            core = body;
        }
        let is_value = self.optimiser.program.is_value(core);
        while is_value && let Kind::Let(inner, its_bound, body) = bound.kind {
            self.around.push(Binding::Let(inner, *its_bound));
            bound = *body;
        }
        if bound.is_atom() {
            self.known.insert(name, Known::Alias(bound));
            return;
        }
        if is_value && depth > 0 {
            for arg in bound.arguments_mut() {
                *arg = self.atom(arg.take(), depth - 1);
            }
            let known = match (&bound.kind, bound.as_call()) {
                (Kind::Con(con, fields), _) => Known::Con(*con, fields.clone()),
                (_, Some((function, args))) => Known::Partial(function, args.to_vec()),
                _ => Known::Evaluated,
            };
            self.known.insert(name, known);
        }
        self.around.push(Binding::Let(name, bound));
    }

    /// An atom for a simplified expression.
    fn atom(&mut self, expr: Expr, depth: usize) -> Expr {
        if expr.is_atom() {
            return expr;
        }
        let (name, site) = (self.optimiser.program.fresh("t"), expr.site);
        self.name(name, expr, depth);
        self.resolve(var(name, site))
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

    fn join(&mut self, join: Join, site: Site, context: &mut Context) -> Step {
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

    fn define_join(&mut self, label: Var, params: Vec<Var>, body: Expr) {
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

    fn jump(&mut self, label: Var, args: Vec<Expr>, site: Site, context: &mut Context) -> Step {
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

/// The variable that `expr` evaluates before anything else, as the operand of a primitive.
fn first_operand(expr: &Expr) -> Option<Var> {
    let first = if let Kind::Case(case) = &expr.kind { &case.scrutinee } else { expr };
    let Kind::Prim(_, operands) = &first.kind else { return None };
    operands.iter().find(|it| !matches!(it.kind, Kind::Int(_) | Kind::Char(_)))?.as_var()
}

impl Binding {
    fn around(self, mut body: Expr) -> Expr {
        let (site, first) = (body.site, first_operand(&body));
        match (self, &mut body.kind) {
            (Binding::Let(name, bound), Kind::Var(result)) if *result == name => bound,
            // The alternatives use the case's binder in place of the variable.
            (Binding::Let(name, bound), Kind::Case(case))
                if case.scrutinee.as_var() == Some(name)
                    && !matches!(bound.kind, Kind::Con(..) | Kind::App(..)) =>
            {
                case.scrutinee = bound;
                body
            }
            (Binding::Let(name, bound), _) if first == Some(name) => force(name, bound, body),
            (Binding::Let(name, bound), _) => bind(name, bound, body),
            (Binding::LetRec(bindings), _) => Kind::LetRec(bindings, Box::new(body)).at(site),
            (Binding::Join(label, params, join), _) => {
                Kind::Join(Box::new(Join { label, params, body: join, scope: body })).at(site)
            }
        }
    }
}
