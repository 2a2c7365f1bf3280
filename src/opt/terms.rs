//! Building, recognising and copying expressions.

use rustc_hash::FxHashMap;

use crate::ir::{Definition, Expr, Global, Join, Kind, Program, Site, Var, deep};

/// `let var = bound in body`, with the site of `body`.
pub fn bind(var: Var, bound: Expr, body: Expr) -> Expr {
    let site = body.site;
    Kind::Let(var, Box::new(bound), Box::new(body)).at(site)
}

pub fn bind_all(bindings: impl IntoIterator<Item = (Var, Expr)>, body: Expr) -> Expr {
    let bindings: Vec<_> = bindings.into_iter().collect();
    bindings.into_iter().rev().fold(body, |body, (var, bound)| bind(var, bound, body))
}

/// `join label params = body in scope`, with the site of `scope`.
pub fn join(label: Var, params: Vec<Var>, body: Expr, scope: Expr) -> Expr {
    let site = scope.site;
    Kind::Join(Box::new(Join { label, params, body, scope })).at(site)
}

pub fn jump(label: Var, args: Vec<Expr>, site: Site) -> Expr {
    Kind::Jump(label, args).at(site)
}

/// Keeps the items whose flag is set, and any beyond the flags.
pub fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() != Some(&false));
}

impl Expr {
    /// A global and its arguments, if any.
    pub(super) fn as_call(&self) -> Option<(Global, &[Expr])> {
        match &self.kind {
            Kind::Global(global) => Some((*global, &[])),
            Kind::App(head, args) => match head.kind {
                Kind::Global(global) => Some((global, args)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The arguments or fields, which are lazy.
    pub(super) fn arguments_mut(&mut self) -> &mut [Expr] {
        match &mut self.kind {
            Kind::Con(_, args) | Kind::App(_, args) | Kind::Jump(_, args) => args,
            _ => &mut [],
        }
    }

    /// The children that are not evaluated until their value is demanded.
    pub(super) fn lazy_children(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Con(_, args) | Kind::App(_, args) | Kind::Jump(_, args) => args.iter().collect(),
            Kind::Let(_, bound, _) => vec![bound],
            Kind::LetRec(bindings, _) => bindings.iter().map(|(_, bound)| bound).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn is_failure(&self) -> bool {
        matches!(self.kind, Kind::Fail(_))
    }

    pub(super) fn mentions(&self, var: Var) -> bool {
        let mut found = self.kind == Kind::Var(var);
        self.for_each_child(|child| found = found || child.mentions(var));
        found
    }

    /// Visits the expressions that give this one its value, and any jumps among them.
    pub(super) fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        deep(|| match &self.kind {
            Kind::Let(_, _, body) | Kind::LetRec(_, body) => body.for_each_leaf(visit),
            Kind::Case(case) => case.branches().for_each(|branch| branch.for_each_leaf(visit)),
            Kind::Join(join) => {
                join.body.for_each_leaf(visit);
                join.scope.for_each_leaf(visit);
            }
            _ => visit(self),
        })
    }

    pub(super) fn for_each_leaf_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        deep(|| match &mut self.kind {
            Kind::Let(_, _, body) | Kind::LetRec(_, body) => body.for_each_leaf_mut(visit),
            Kind::Case(case) => case.branches_mut().for_each(|it| it.for_each_leaf_mut(visit)),
            Kind::Join(join) => {
                join.body.for_each_leaf_mut(visit);
                join.scope.for_each_leaf_mut(visit);
            }
            _ => visit(self),
        })
    }
}

impl Program {
    pub(super) fn arity(&self, global: Global) -> usize {
        self[global].params.len()
    }

    /// A function and too few arguments for it.
    pub(super) fn as_partial<'e>(&self, expr: &'e Expr) -> Option<(Global, &'e [Expr])> {
        expr.as_call().filter(|&(function, args)| args.len() < self.arity(function))
    }

    /// A function and just enough arguments for it.
    pub(super) fn as_saturated<'e>(&self, expr: &'e Expr) -> Option<(Global, &'e [Expr])> {
        expr.as_call().filter(|&(it, args)| !args.is_empty() && args.len() == self.arity(it))
    }

    /// Whether evaluating this does nothing but allocate.
    pub(super) fn is_value(&self, expr: &Expr) -> bool {
        matches!(expr.kind, Kind::Int(_) | Kind::Char(_) | Kind::Con(..))
            || self.as_partial(expr).is_some()
    }

    /// The parameter that a function takes apart before it does anything else.
    pub(super) fn first_matched(&self, function: Global) -> Option<usize> {
        let Kind::Case(case) = &self[function].body.kind else { return None };
        let subject = case.scrutinee.as_var().filter(|_| !case.alts.is_empty())?;
        self[function].params.iter().position(|&param| param == subject)
    }

    pub(super) fn define(&mut self, name: String, params: Vec<Var>, body: Expr) -> Global {
        self.definitions.push(Definition { name, params, body });
        Global(self.definitions.len() as u32 - 1)
    }

    /// A new variable with the same name.
    pub(super) fn namesake(&mut self, var: Var) -> Var {
        self.fresh(self.variables[var.0 as usize].clone())
    }

    /// Gives new binders to `params`, and to everything that `body` binds.
    pub(super) fn rename(&mut self, params: &mut [Var], body: &mut Expr) {
        let mut renamer = Renamer { program: self, names: FxHashMap::default() };
        params.iter_mut().for_each(|param| renamer.binder(param));
        renamer.expr(body);
    }

    /// A copy with binders of its own.
    pub(super) fn copy(&mut self, expr: &Expr) -> Expr {
        let mut copy = expr.clone();
        self.rename(&mut [], &mut copy);
        copy
    }

    /// A copy of a definition's parameters and body.
    pub(super) fn unfold(&mut self, global: Global) -> (Vec<Var>, Expr) {
        let (mut params, mut body) = (self[global].params.clone(), self[global].body.clone());
        self.rename(&mut params, &mut body);
        (params, body)
    }

    /// Changes the body of every definition.
    pub(super) fn for_each_body(
        &mut self,
        mut change: impl FnMut(&mut Program, Global, &mut Expr),
    ) {
        for global in self.reachable() {
            let mut body = self[global].body.take();
            change(self, global, &mut body);
            self[global].body = body;
        }
    }
}

struct Renamer<'a> {
    program: &'a mut Program,
    names: FxHashMap<Var, Var>,
}

impl Renamer<'_> {
    fn binder(&mut self, var: &mut Var) {
        let new = self.program.namesake(*var);
        self.names.insert(std::mem::replace(var, new), new);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            Kind::Var(var) | Kind::Jump(var, _) => *var = *self.names.get(var).unwrap_or(var),
            Kind::Lam(params, _) => params.iter_mut().for_each(|param| self.binder(param)),
            Kind::Let(var, ..) => self.binder(var),
            Kind::LetRec(bindings, _) => bindings.iter_mut().for_each(|(var, _)| self.binder(var)),
            Kind::Case(case) => {
                self.binder(&mut case.binder);
                let fields = case.alts.iter_mut().flat_map(|alt| &mut alt.fields);
                fields.for_each(|field| self.binder(field));
            }
            Kind::Join(join) => {
                self.binder(&mut join.label);
                join.params.iter_mut().for_each(|param| self.binder(param));
            }
            _ => {}
        }
        expr.for_each_child_mut(|child| self.expr(child));
    }
}
