//! List literals, ranges and comprehensions.

use super::build::{apply, binary, case, cons, constant, force, int, lambda, var};
use super::context::Lowering;
use crate::ir::{Alt, Con, Expr, Kind, Prim, Site, Var};
use crate::syntax::ast::{self, ExprKind, Statement};

/// The most cells of a literal that are built at once.
const CHUNK: usize = 32;

impl<'a> Lowering<'a> {
    pub fn list(&mut self, items: Vec<Expr>, site: Site) -> Expr {
        self.prepend(items, constant(Con::NIL, site), site)
    }

    pub fn text(&mut self, text: &str, site: Site) -> Expr {
        // A name may have letters that a narrow core cannot hold.
        let fits = |c: char| self.config.wrap(c as i64) == c as i64;
        let codes = text.chars().map(|c| if fits(c) { c } else { '?' });
        let items = codes.map(|c| Kind::Char(c as u32).at(site)).collect();
        self.list(items, site)
    }

    /// A long list is a short one of functions that each put a part of it before the rest, so it
    /// is shallow in Core and is built only as far as it is read.
    fn prepend(&mut self, items: Vec<Expr>, tail: Expr, site: Site) -> Expr {
        if items.len() <= CHUNK {
            return items.into_iter().rfold(tail, |tail, item| cons(item, tail, site));
        }
        let size = CHUNK.pow((items.len() - 1).ilog(CHUNK));
        let (mut items, mut parts) = (items.into_iter(), Vec::new());
        while items.len() > 0 {
            let rest = self.fresh("rest");
            let part = self.prepend(items.by_ref().take(size).collect(), var(rest, site), site);
            parts.push(lambda(vec![rest], part, site));
        }
        let parts = self.list(parts, site);
        self.call_library("unfoldParts", vec![parts, tail], site)
    }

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
        let [each, state, head] = ["each", "rest", pattern.label()].map(|it| self.fresh(it));
        let source = self.expr(source);
        let next = apply(var(each, site), vec![var(state, site)], site);
        let body = self.match_one(var(head, site), pattern, &next, then);
        let generator = Generator { each, state, head, body, tail, site };
        match source.kind {
            Kind::App(function, bounds)
                if function.kind == Kind::Global(self.library_function("intsFromTo")) =>
            {
                self.count(generator, bounds)
            }
            _ => self.walk(generator, source),
        }
    }

    /// Draws from a list. The state is what is left of it.
    fn walk(&mut self, generator: Generator, list: Expr) -> Expr {
        let Generator { each, state, head, body, tail, site } = generator;
        let alts = vec![
            Alt { con: Con::NIL, fields: Vec::new(), body: tail.clone() },
            Alt { con: Con::CONS, fields: vec![head, state], body },
        ];
        let left = self.fresh("xs");
        let step =
            lambda(vec![left], case(var(left, site), self.fresh("_"), alts, None, site), site);
        Kind::LetRec(vec![(each, step)], Box::new(apply(var(each, site), vec![list], site)))
            .at(site)
    }

    /// Draws from a range of integers, which is never built. The state is the last one drawn, so
    /// that no number past the end is computed.
    fn count(&mut self, generator: Generator, bounds: Vec<Expr>) -> Expr {
        let Generator { each, state, head, body, tail, site } = generator;
        let [visit, low, high, drawn, next] =
            ["visit", "low", "high", "i", "i"].map(|it| self.fresh(it));
        let test = |prim, left| binary(prim, var(left, site), var(high, site), site);
        let visit_with = |number| apply(var(visit, site), vec![var(number, site)], site);
        let following =
            force(binary(Prim::Add, var(drawn, site), int(1, site), site), next, visit_with(next));
        let step = self.branch(test(Prim::Lt, drawn), following, tail.clone(), site);
        let start = self.branch(test(Prim::Le, low), visit_with(low), tail.clone(), site);
        let functions = vec![
            (each, lambda(vec![drawn], step, site)),
            (visit, lambda(vec![head], force(var(head, site), state, body), site)),
        ];
        let inner = Kind::LetRec(functions, Box::new(start)).at(site);
        bounds
            .into_iter()
            .zip([low, high])
            .rfold(inner, |inner, (bound, name)| force(bound, name, inner))
    }
}

/// A generator of a comprehension. `body` deals with the element `head` and goes on with
/// `each state`; `tail` follows the last element.
struct Generator<'t> {
    each: Var,
    state: Var,
    head: Var,
    body: Expr,
    tail: &'t Expr,
    site: Site,
}
