//! What waits for a value, and what becomes of it when the value is known or is one of several.

use std::ops::ControlFlow::{Break, Continue};

use super::bindings::{Known, NAMED_DEPTH};
use super::{Simplifier, Step};
use crate::ir::build::{apply, var, vars};
use crate::ir::{Alt, Case, Con, Expr, Kind, Site, Var, deep};

/// Case of case may add this many alternatives to the branches whose values are unknown.
const WIDEST: usize = 12;

/// One thing that waits for a value: arguments to apply it to, or a `case` on it.
#[derive(Clone)]
pub enum Frame {
    Apply {
        args: Vec<Expr>,
        site: Site,
    },
    /// The scrutinee is missing. If `shared`, this is one of several copies, and its branches
    /// have the rest of the context within them.
    Select {
        case: Box<Case>,
        site: Site,
        shared: bool,
    },
}

/// The innermost frame is the last.
pub type Context = Vec<Frame>;

impl Simplifier<'_, '_> {
    /// Pushes the alternatives, and gives the scrutinee.
    pub(super) fn enter_case(
        &mut self,
        mut case: Box<Case>,
        site: Site,
        context: &mut Context,
    ) -> Expr {
        let (scrutinee, mut site) = (case.scrutinee.take(), site);
        let outer = case.binder;
        if case.alts.is_empty()
            && let Some(rest) = case.default.take_if(|rest| case_on(rest, outer).is_some())
            && let Kind::Case(inner) = rest.kind
        {
            self.known.insert(inner.binder, Known::Alias(var(outer, site)));
            let uses = self.uses.of(outer) - 1 + self.uses.of(inner.binder);
            self.uses.set(outer, uses);
            (case.alts, case.default, site) = (inner.alts, inner.default, rest.site);
        }
        context.push(Frame::Select { case, site, shared: false });
        scrutinee
    }

    /// Takes the innermost frame if it is a `case` that has a place for a value made by `con`.
    fn pop_case(&self, context: &mut Context, con: Option<Con>) -> Option<Box<Case>> {
        let constructors = &self.optimiser.program.constructors;
        let fits = |case: &Case| {
            case.alts.first().is_none_or(|alt| {
                con.is_some_and(|con| constructors[con].family == constructors[alt.con].family)
            })
        };
        match context.pop_if(|frame| matches!(frame, Frame::Select { case, .. } if fits(case))) {
            Some(Frame::Select { case, .. }) => Some(case),
            _ => None,
        }
    }

    /// Goes on from a literal, constructor or partial application that is yet to be simplified.
    pub(super) fn value(&mut self, mut value: Expr, context: &mut Context) -> Step {
        let con = if let Kind::Con(con, _) = value.kind { Some(con) } else { None };
        let Some(case) = self.pop_case(context, con) else {
            value.arguments_mut().iter_mut().for_each(|arg| *arg = self.lazy(arg.take()));
            return self.rebuild(value, context);
        };
        let binder = case.binder;
        let (names, body) = choose(*case, con);
        if names.is_empty() {
            self.bind(binder, value);
            return Continue(body);
        }
        if self.uses.of(binder) > 0 {
            for field in value.arguments_mut() {
                let simplified = self.lazy(field.take());
                *field = self.atom(simplified, NAMED_DEPTH);
            }
            self.name(binder, value.clone(), 1);
        }
        self.bind_all(names, value.arguments_mut().iter_mut().map(Expr::take));
        Continue(body)
    }

    /// Goes on from a variable that has been evaluated.
    pub(super) fn evaluated(&mut self, name: Var, site: Site, context: &mut Context) -> Step {
        let (con, fields) = match self.known.get(&name) {
            Some(Known::Con(con, fields)) => (Some(*con), fields.clone()),
            _ => (None, Vec::new()),
        };
        let Some(case) = self.pop_case(context, con) else {
            return self.rebuild(var(name, site), context);
        };
        self.known.insert(case.binder, Known::Alias(var(name, site)));
        let (names, body) = choose(*case, con);
        self.bind_all(names, fields);
        Continue(body)
    }

    /// Puts a simplified expression, of which nothing more is known, back into its context.
    pub(super) fn rebuild(&mut self, mut expr: Expr, context: &mut Context) -> Step {
        loop {
            match context.pop() {
                None => return Break(expr),
                Some(Frame::Apply { args, site }) => expr = apply(expr, self.lazy_all(args), site),
                Some(Frame::Select { mut case, site, .. }) => {
                    case.scrutinee = expr;
                    if !self.is_too_wide(context, case.branches()) {
                        return Break(self.branch(case, site, std::mem::take(context)));
                    }
                    expr = self.enclose(|this| this.branch(case, site, Context::new()));
                }
            }
        }
    }

    /// Whether copying the innermost frame into every leaf of `branches` would add too much code.
    pub(super) fn is_too_wide<'e>(
        &self,
        context: &Context,
        branches: impl IntoIterator<Item = &'e Expr>,
    ) -> bool {
        let Some(Frame::Select { case, shared: false, .. }) = context.last() else { return false };
        if case.alts.is_empty() {
            return false;
        }
        let mut unknown = 0;
        for branch in branches {
            branch.for_each_leaf(&mut |leaf| {
                let known = matches!(
                    leaf.kind,
                    Kind::Con(..) | Kind::Jump(..) | Kind::Fail(_) | Kind::Prim(..)
                );
                unknown += usize::from(!known);
            });
        }
        unknown.saturating_sub(1) * case.branches().count() > WIDEST
    }

    /// Simplifies each branch of a case, whose scrutinee is done, in a copy of `context`.
    fn branch(&mut self, mut case: Box<Case>, site: Site, context: Context) -> Expr {
        let several = case.branches().filter(|branch| !branch.is_failure()).count() > 1;
        let mut context = if several { self.share(context) } else { context };
        let mut subject = case.binder;
        let mut fact = Known::Evaluated;
        match &case.scrutinee.kind {
            Kind::Var(name) if self.known.contains_key(name) => {
                subject = *name;
                fact = self.known[name].clone();
                self.known.insert(case.binder, Known::Alias(case.scrutinee.clone()));
            }
            // The variable may still point to the thunk, which costs a cycle to look through.
            Kind::Var(name) => self.learn(*name, Known::Alias(var(case.binder, site))),
            Kind::Prim(prim, _) if prim.gives_integer() => fact = Known::Integer,
            _ => {}
        }
        let mut simplify = |this: &mut Self, body: &mut Expr, fact: Known| {
            if body.is_failure() {
                return;
            }
            let context =
                if several { this.instance(&context) } else { std::mem::take(&mut context) };
            *body = this.enclose(|this| {
                this.learn(subject, fact);
                this.run(body.take(), context)
            });
        };
        for alt in &mut case.alts {
            let fact = match alt.fields.is_empty() {
                true => Known::Alias(Kind::Con(alt.con, Vec::new()).at(site)),
                false => Known::Con(alt.con, vars(&alt.fields, site)),
            };
            simplify(self, &mut alt.body, fact);
        }
        if let Some(default) = &mut case.default {
            simplify(self, default, fact);
        }
        self.tidy_case(case, subject, site)
    }

    /// Merges a case on the same value in the default, and drops a case that does nothing.
    fn tidy_case(&self, mut case: Box<Case>, subject: Var, mut site: Site) -> Expr {
        let constructors = &self.optimiser.program.constructors;
        let family = |case: &Case| case.alts.first().map(|alt| constructors[alt.con].family);
        let outer = family(&case);
        let merges = |rest: &mut Expr| {
            case_on(rest, subject).is_some_and(|inner| outer.is_none() || outer == family(inner))
        };
        if let Some(rest) = case.default.take_if(merges)
            && let Kind::Case(mut inner) = rest.kind
        {
            site = if outer.is_none() { rest.site } else { site };
            inner.alts.retain(|new| case.alts.iter().all(|old| old.con != new.con));
            case.alts.append(&mut inner.alts);
            case.default = inner.default;
        }
        if let Some(family) = family(&case).map(|family| &constructors[family])
            && !family.open
            && family.members.len() == case.alts.len()
        {
            case.default = None;
        }
        let is_identity = match (&case.scrutinee.kind, &case.default) {
            (_, Some(rest)) => case.alts.is_empty() && rest.as_var() == Some(case.binder),
            (Kind::Prim(prim, _), None) if prim.is_comparison() => {
                let same = |alt: &Alt| alt.body.kind == Kind::Con(alt.con, Vec::new());
                family(&case) == Some(constructors[Con::TRUE].family) && case.alts.iter().all(same)
            }
            _ => false,
        };
        if is_identity { case.scrutinee } else { Kind::Case(case).at(site) }
    }

    /// Makes a context small enough to copy, by naming its arguments and making join points of
    /// its alternatives.
    pub(super) fn share(&mut self, mut context: Context) -> Context {
        match context.pop() {
            None => context,
            Some(frame @ Frame::Select { shared: true, .. }) => vec![frame],
            Some(Frame::Apply { args, site }) => {
                let mut context = self.share(context);
                let args = self.lazy_all(args);
                let args = args.into_iter().map(|arg| self.atom(arg, NAMED_DEPTH)).collect();
                context.push(Frame::Apply { args, site });
                context
            }
            Some(Frame::Select { mut case, site, .. }) => {
                let outer = deep(|| self.share(context));
                let binder = case.binder;
                for alt in &mut case.alts {
                    self.share_branch(&mut alt.body, binder, &alt.fields, &outer);
                }
                if let Some(default) = &mut case.default {
                    self.share_branch(default, binder, &[], &outer);
                }
                vec![Frame::Select { case, site, shared: true }]
            }
        }
    }

    fn share_branch(&mut self, branch: &mut Expr, binder: Var, fields: &[Var], outer: &Context) {
        let site = branch.site;
        let context = self.instance(outer);
        // Every branch has the same binder, and each join point needs one of its own.
        let value = self.optimiser.program.namesake(binder);
        let body = self.enclose(|this| {
            this.learn(binder, Known::Alias(var(value, site)));
            this.learn(value, Known::Evaluated);
            this.run(branch.take(), context)
        });
        let mut args: Vec<_> = fields.iter().copied().filter(|&it| self.uses.of(it) > 0).collect();
        let mut params = args.clone();
        if self.uses.of(binder) > 0 {
            args.push(binder);
            params.push(value);
        }
        if body.is_failure() {
            return *branch = body;
        }
        let label = self.optimiser.program.fresh("j");
        self.define_join(label, params, body);
        *branch = Kind::Jump(label, vars(&args, site)).at(site);
    }

    /// A copy of a shared context.
    pub(super) fn instance(&mut self, shared: &Context) -> Context {
        let mut context = shared.clone();
        for frame in &mut context {
            if let Frame::Select { case, site, .. } = frame {
                let mut copy = self.optimiser.program.copy(&Kind::Case(case.clone()).at(*site));
                self.uses.count(&mut copy);
                if let Kind::Case(copy) = copy.kind {
                    *case = copy;
                }
            }
        }
        context
    }
}

fn case_on(expr: &Expr, subject: Var) -> Option<&Case> {
    match &expr.kind {
        Kind::Case(case) if case.scrutinee.as_var() == Some(subject) => Some(case),
        _ => None,
    }
}

/// The fields and body of the branch that a value made by `con` takes.
fn choose(case: Case, con: Option<Con>) -> (Vec<Var>, Expr) {
    match case.alts.into_iter().find(|alt| Some(alt.con) == con) {
        Some(alt) => (alt.fields, alt.body),
        None => (Vec::new(), case.default.expect("a case covers its family")),
    }
}
