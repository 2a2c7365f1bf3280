//! The builders of Core that need fresh variables or the library.

use super::context::Lowering;
use crate::ir::build::{apply, binary, branch, call, fail, force, int, lambda, lets, var, vars};
use crate::ir::{Con, Expr, Failure, Prim, Site, Var};

impl<'a> Lowering<'a> {
    pub fn seq(&mut self, first: Expr, then: Expr) -> Expr {
        force(self.fresh("_"), first, then)
    }

    pub fn branch(&mut self, condition: Expr, yes: Expr, no: Expr, site: Site) -> Expr {
        branch(self.fresh("_"), condition, yes, no, site)
    }

    /// A binary search on `key`. Each choice is taken from its number up to the next one's, the
    /// first also below its number, and the last also above.
    pub fn search(&mut self, key: Var, mut choices: Vec<(i64, Expr)>, site: Site) -> Expr {
        if choices.len() <= 1 {
            return choices.pop().map_or(fail(Failure::Type, site), |(_, only)| only);
        }
        let upper = choices.split_off(choices.len() / 2);
        let below = binary(Prim::Lt, var(key, site), int(upper[0].0, site), site);
        let (lower, upper) = (self.search(key, choices, site), self.search(key, upper, site));
        self.branch(below, lower, upper, site)
    }

    /// A variable for each field of `con`.
    pub fn fresh_fields(&mut self, con: Con) -> Vec<Var> {
        self.fresh_many(self.types.arity(con), "field")
    }

    pub fn call_library(&mut self, name: &'a str, args: Vec<Expr>, site: Site) -> Expr {
        call(self.library_function(name), args, site)
    }

    /// An atom for `value`, which is added to `bindings` if it is not one itself.
    pub fn share(&mut self, value: Expr, bindings: &mut Vec<(Var, Expr)>) -> Expr {
        if value.is_atom() {
            return value;
        }
        let (shared, site) = (self.fresh("shared"), value.site);
        bindings.push((shared, value));
        var(shared, site)
    }

    /// Applies to any number of arguments something that `build` makes from exactly `arity`.
    pub fn saturate(
        &mut self,
        arity: usize,
        mut args: Vec<Expr>,
        site: Site,
        build: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        if args.len() >= arity {
            let extra = args.split_off(arity);
            return apply(build(self, args), extra, site);
        }
        let params = self.fresh_many(arity - args.len(), "x");
        let mut bindings = Vec::new();
        let mut args: Vec<_> = args.into_iter().map(|arg| self.share(arg, &mut bindings)).collect();
        args.extend(vars(&params, site));
        lets(bindings, lambda(params, build(self, args), site))
    }
}
