//! Traversals of expressions.

use rustc_hash::FxHashSet;

use super::{Expr, Failure, Global, Kind, Program, Var};

/// Runs one level of a recursion over expressions, on a larger stack if this one is running out.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}

/// Calls `$visit` on each child of `$kind`, borrowed as the last tokens say.
macro_rules! children {
    ($kind:expr, $visit:ident, $($borrow:tt)+) => {
        deep(|| match $($borrow)+ $kind {
            Kind::Var(_) | Kind::Global(_) | Kind::Int(_) | Kind::Char(_) | Kind::Fail(_) => {}
            Kind::Con(_, args) | Kind::Prim(_, args) | Kind::Jump(_, args) => {
                args.into_iter().for_each($visit)
            }
            Kind::App(head, args) => {
                $visit(head);
                args.into_iter().for_each($visit)
            }
            Kind::Lam(_, body) => $visit(body),
            Kind::Let(_, bound, body) => {
                $visit(bound);
                $visit(body)
            }
            Kind::LetRec(bindings, body) => {
                bindings.into_iter().for_each(|(_, bound)| $visit(bound));
                $visit(body)
            }
            Kind::Case(case) => {
                $visit($($borrow)+ case.scrutinee);
                ($($borrow)+ case.alts).into_iter().for_each(|alt| $visit($($borrow)+ alt.body));
                ($($borrow)+ case.default).into_iter().for_each($visit)
            }
            Kind::Join(join) => {
                $visit($($borrow)+ join.body);
                $visit($($borrow)+ join.scope)
            }
        })
    };
}

impl Expr {
    /// Visits the immediate subexpressions from left to right. Safe to recurse through.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        if !self.is_childless() {
            children!(self.kind, visit, &)
        }
    }

    pub fn for_each_child_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        if !self.is_childless() {
            children!(self.kind, visit, &mut)
        }
    }

    /// Most nodes have no children, and walks are much quicker for not calling [`deep`] on them.
    pub(crate) fn is_childless(&self) -> bool {
        self.is_atom() || matches!(self.kind, Kind::Fail(_))
    }

    /// Visits every subexpression, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }

    /// Visits every subexpression, children first.
    pub fn rewrite(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.for_each_child_mut(|child| child.rewrite(visit));
        visit(self);
    }

    /// Visits the variables and labels that this very node binds.
    pub fn for_each_binder(&self, mut visit: impl FnMut(Var)) {
        match &self.kind {
            Kind::Lam(params, _) => params.iter().copied().for_each(visit),
            Kind::Let(var, ..) => visit(*var),
            Kind::LetRec(bindings, _) => bindings.iter().for_each(|(var, _)| visit(*var)),
            Kind::Case(case) => {
                visit(case.binder);
                case.alts.iter().flat_map(|alt| &alt.fields).copied().for_each(visit)
            }
            Kind::Join(join) => {
                visit(join.label);
                join.params.iter().copied().for_each(visit)
            }
            _ => {}
        }
    }

    /// The free variables in order of first use, without the labels of jumps.
    pub fn free_vars(&self) -> Vec<Var> {
        // Binders are distinct and are met before their uses, so one set does for all scopes.
        let mut seen = FxHashSet::default();
        let mut free = Vec::new();
        self.walk(&mut |expr| match expr.kind {
            Kind::Var(var) if seen.insert(var) => free.push(var),
            _ => expr.for_each_binder(|var| _ = seen.insert(var)),
        });
        free
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    pub fn as_var(&self) -> Option<Var> {
        match self.kind {
            Kind::Var(var) => Some(var),
            _ => None,
        }
    }

    /// Whether this is a name or a literal, which takes no node of its own.
    pub fn is_atom(&self) -> bool {
        match &self.kind {
            Kind::Var(_) | Kind::Global(_) | Kind::Int(_) | Kind::Char(_) => true,
            Kind::Con(_, fields) => fields.is_empty(),
            _ => false,
        }
    }

    /// Moves the expression out, and leaves a failure in its place.
    pub fn take(&mut self) -> Expr {
        std::mem::replace(&mut self.kind, Kind::Fail(Failure::Type)).at(self.site)
    }
}

impl Program {
    pub fn globals(&self) -> impl Iterator<Item = Global> + use<> {
        (0..self.definitions.len() as u32).map(Global)
    }

    /// The definitions that `main` can reach, in order of discovery. Any comparison reaches
    /// [`Program::compare`].
    pub fn reachable(&self) -> Vec<Global> {
        self.trace_uses(|_, _, _| {})
    }

    /// As [`Program::reachable`], and shows `visit` each user, what it uses, and where.
    pub(crate) fn trace_uses(&self, mut visit: impl FnMut(Global, Global, &Expr)) -> Vec<Global> {
        let mut seen = vec![false; self.definitions.len()];
        seen[self.main.0 as usize] = true;
        let mut found = vec![self.main];
        let mut next = 0;
        while let Some(&global) = found.get(next) {
            next += 1;
            self[global].body.walk(&mut |expr| {
                let Some(used) = self.global_used_by(expr) else { return };
                visit(global, used, expr);
                if !std::mem::replace(&mut seen[used.0 as usize], true) {
                    found.push(used);
                }
            });
        }
        found
    }

    /// The definition that this very node names, or may call.
    pub fn global_used_by(&self, expr: &Expr) -> Option<Global> {
        match expr.kind {
            Kind::Global(global) => Some(global),
            Kind::Prim(prim, _) if prim.is_comparison() => Some(self.compare),
            _ => None,
        }
    }
}
