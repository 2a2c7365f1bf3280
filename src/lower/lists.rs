//! List literals, ranges and comprehensions.

use super::build::{apply, case, cons, constant, lambda, var};
use super::context::Lowering;
use crate::ir::{Alt, Con, Expr, Kind, Site};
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
        let [each, list, head, others] =
            ["each", "xs", pattern.label(), "xs"].map(|it| self.fresh(it));
        let source = self.expr(source);
        let next = apply(var(each, site), vec![var(others, site)], site);
        let body = self.match_one(var(head, site), pattern, &next, then);
        let alts = vec![
            Alt { con: Con::NIL, fields: Vec::new(), body: tail.clone() },
            Alt { con: Con::CONS, fields: vec![head, others], body },
        ];
        let walk =
            lambda(vec![list], case(var(list, site), self.fresh("_"), alts, None, site), site);
        Kind::LetRec(vec![(each, walk)], Box::new(apply(var(each, site), vec![source], site)))
            .at(site)
    }
}
