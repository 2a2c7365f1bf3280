//! Numbers, characters, strings and lists that are written out.

use super::context::Lowering;
use crate::diagnostic::Problem;
use crate::ir::build::{cons, constant, lambda, var};
use crate::ir::{Con, Expr, Kind, Site};
use crate::machine::{ALLOCS, Config, Overflow};
use crate::source::Span;

/// The most cells of a literal that are built at once.
const CHUNK: usize = 32;
/// The most elements of a literal: what the largest code memory could allocate.
pub const MAX_LITERAL: usize = ALLOCS * Config::MAX_TEMPLATES as usize;

impl Lowering<'_> {
    /// The value of a literal, which is reported if it does not fit.
    pub fn number(&mut self, value: i128, span: Span) -> i64 {
        if self.config.overflow == Overflow::Trap {
            self.check_fits(value, span);
        }
        self.config.wrap(value as i64)
    }

    pub fn character(&mut self, code: u32, span: Span) -> Kind {
        self.check_fits(code.into(), span);
        Kind::Char(code)
    }

    fn check_fits(&mut self, value: i128, span: Span) {
        // The bits that are not copies of the sign, and the sign.
        let needed = 129 - (value ^ (value >> 127)).leading_zeros();
        if needed > self.config.int_width {
            let message = format!("{value} does not fit a {}-bit integer", self.config.int_width);
            let help = match needed {
                ..=64 => format!("it needs --int-width {needed} or more"),
                _ => "the widest core has --int-width 64".into(),
            };
            self.report(Problem::new(span, message).help(help));
        }
    }

    pub fn too_long(&mut self, span: Span) -> Expr {
        let message = format!("this literal is past the limit of {MAX_LITERAL} elements");
        // Only its start is shown.
        self.report(Problem::new(Span { end: span.start + 1, ..span }, message))
    }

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
}
