//! What is known of each variable, and the bindings that are put back around the result.

use super::Simplifier;
use super::inline::Argument;
use crate::ir::build::{force, var};
use crate::ir::{Con, Expr, Global, Kind, Var};
use crate::opt::terms::{bind, join};

/// How far into nested constructors the fields are given names, so that they can be known.
pub const NAMED_DEPTH: usize = 16;

/// What is known of a variable or label.
#[derive(Clone)]
pub enum Known {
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
pub enum Binding {
    Let(Var, Expr),
    LetRec(Vec<(Var, Expr)>),
    Join(Var, Vec<Var>, Expr),
}

impl Simplifier<'_, '_> {
    /// What a variable stands for. A pending expression is handed over to the caller.
    pub(super) fn resolve(&mut self, mut expr: Expr) -> Expr {
        while let Kind::Var(name) = expr.kind {
            match self.known.get_mut(&name) {
                Some(Known::Pending(bound)) => expr = bound.take(),
                Some(Known::Alias(atom)) => expr.kind = atom.kind.clone(),
                _ => break,
            }
        }
        expr
    }

    pub(super) fn classify<'e>(&'e self, mut arg: &'e Expr) -> Argument {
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

    pub(super) fn bind(&mut self, name: Var, bound: Expr) {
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

    pub(super) fn bind_all(&mut self, names: Vec<Var>, bounds: impl IntoIterator<Item = Expr>) {
        names.into_iter().zip(bounds).for_each(|(name, bound)| self.bind(name, bound));
    }

    /// Binds a simplified expression, and records what it is.
    pub(super) fn name(&mut self, name: Var, mut bound: Expr, depth: usize) {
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
    pub(super) fn atom(&mut self, expr: Expr, depth: usize) -> Expr {
        if expr.is_atom() {
            return expr;
        }
        let (name, site) = (self.optimiser.program.fresh("t"), expr.site);
        self.name(name, expr, depth);
        self.resolve(var(name, site))
    }
}

/// The variable that `expr` evaluates before anything else, as the operand of a primitive.
fn first_operand(expr: &Expr) -> Option<Var> {
    let first = if let Kind::Case(case) = &expr.kind { &case.scrutinee } else { expr };
    let Kind::Prim(_, operands) = &first.kind else { return None };
    operands.iter().find(|it| !matches!(it.kind, Kind::Int(_) | Kind::Char(_)))?.as_var()
}

impl Binding {
    pub fn around(self, mut body: Expr) -> Expr {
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
            (Binding::Join(label, params, shared), _) => join(label, params, shared, body),
        }
    }
}
