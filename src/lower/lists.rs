//! Ranges and comprehensions.

use super::context::Lowering;
use crate::ir::build::{apply, binary, case, cons, constant, force, int, lambda, lets, var};
use crate::ir::{Alt, Con, Expr, Kind, Prim, Site, Var};
use crate::syntax::ast::{self, ExprKind, Statement};

impl<'a> Lowering<'a> {
    pub fn range(
        &mut self,
        from: &'a ast::Expr,
        then: Option<&'a ast::Expr>,
        to: Option<&'a ast::Expr>,
        site: Site,
    ) -> Expr {
        let bounds = [Some(from), then, to].into_iter().flatten();
        let args: Vec<_> = bounds.map(|bound| self.expr(bound)).collect();
        let (general, of_integers) = match (then, to) {
            (None, None) => ("enumFrom", "intsFrom"),
            (None, Some(_)) => ("enumFromTo", "intsFromTo"),
            (Some(_), None) => ("enumFromThen", "intsFromThen"),
            (Some(_), Some(_)) => ("enumFromThenTo", "intsFromThenTo"),
        };
        let integer = |arg: &Expr| match arg.kind {
            Kind::Int(_) => true,
            Kind::Prim(prim, _) => prim.arity() == 2 && !prim.is_comparison(),
            _ => false,
        };
        let letters = matches!(from.kind, ExprKind::Char(_));
        let name = if !letters && args.iter().any(integer) { of_integers } else { general };
        self.call_library(name, args, site)
    }

    pub fn comprehension(
        &mut self,
        item: &'a ast::Expr,
        qualifiers: &'a [Statement],
        site: Site,
    ) -> Expr {
        self.collect(item, qualifiers, &constant(Con::NIL, site))
    }

    /// `[item | qualifiers] ++ tail`, with no list in between.
    fn collect(&mut self, item: &'a ast::Expr, qualifiers: &'a [Statement], tail: &Expr) -> Expr {
        let Some((first, rest)) = qualifiers.split_first() else {
            let item = self.expr(item);
            let site = item.site;
            return cons(item, tail.clone(), site);
        };
        let then = |this: &mut Self, tail: &Expr| this.collect(item, rest, tail);
        let Statement::Bind(pattern, source) = first else { return self.guard(first, tail, then) };
        let (site, pattern) = (self.site(source.span), self.pattern(pattern));
        let [each, rest_of_list, head] = ["each", "rest", pattern.label()].map(|it| self.fresh(it));
        let source = self.expr(source);
        let counting = Kind::Global(self.library_function("intsFromTo"));
        let counts = matches!(&source.kind, Kind::App(function, _) if function.kind == counting);
        let next =
            apply(var(each, site), vec![var(if counts { head } else { rest_of_list }, site)], site);
        let body = self.match_one(var(head, site), pattern, &next, then);
        let generator = Generator { each, head, body, tail, site };
        match source.kind {
            Kind::App(_, bounds) if counts => self.count(generator, bounds),
            _ => self.walk(generator, source, rest_of_list),
        }
    }

    /// Draws from a list. `each` is given the `rest` of it.
    fn walk(&mut self, generator: Generator, list: Expr, rest: Var) -> Expr {
        let Generator { each, head, body, tail, site } = generator;
        let alts = vec![
            Alt { con: Con::NIL, fields: Vec::new(), body: tail.clone() },
            Alt { con: Con::CONS, fields: vec![head, rest], body },
        ];
        let left = self.fresh("xs");
        let step =
            lambda(vec![left], case(var(left, site), self.fresh("_"), alts, None, site), site);
        Kind::LetRec(vec![(each, step)], Box::new(apply(var(each, site), vec![list], site)))
            .at(site)
    }

    /// Draws from a range of integers, which is never built. `each` is given the last one drawn, so
    /// that no number past the end is computed.
    fn count(&mut self, generator: Generator, bounds: Vec<Expr>) -> Expr {
        let Generator { each, head, body, tail, site } = generator;
        let [visit, drawn, next] = ["visit", "i", "i"].map(|it| self.fresh(it));
        // A bound that is an atom keeps its name, so that the loop captures no copy of it.
        let mut computed = Vec::new();
        let bounds: Vec<_> = bounds.into_iter().map(|it| self.share(it, &mut computed)).collect();
        let (low, high) = (&bounds[0], &bounds[1]);
        let test = |prim, left| binary(prim, left, high.clone(), site);
        let visit_with = |number| apply(var(visit, site), vec![number], site);
        let following = binary(Prim::Add, var(drawn, site), int(1, site), site);
        let following = force(next, following, visit_with(var(next, site)));
        let step = self.branch(test(Prim::Lt, var(drawn, site)), following, tail.clone(), site);
        let start =
            self.branch(test(Prim::Le, low.clone()), visit_with(low.clone()), tail.clone(), site);
        let functions = vec![
            (each, lambda(vec![drawn], step, site)),
            (visit, lambda(vec![head], self.seq(var(head, site), body), site)),
        ];
        let inner = Kind::LetRec(functions, Box::new(start)).at(site);
        let evaluated = bounds.into_iter().rfold(inner, |inner, bound| self.seq(bound, inner));
        lets(computed, evaluated)
    }
}

/// A generator of a comprehension. `body` deals with the element `head` and goes on by calling
/// `each`; `tail` follows the last element.
struct Generator<'t> {
    each: Var,
    head: Var,
    body: Expr,
    tail: &'t Expr,
    site: Site,
}
