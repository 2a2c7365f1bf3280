//! Patterns, reduced to the few tests that matching needs.

use std::mem::replace;

use super::context::Lowering;
use super::names::Meaning;
use crate::diagnostic::Problem;
use crate::ir::Con;
use crate::source::Span;
use crate::syntax::ast::{self, Name, PatternKind};
use crate::syntax::fixity::Tree;

pub struct Pattern<'a> {
    /// The variables that name the whole value.
    pub names: Vec<&'a Name>,
    pub test: Test<'a>,
    pub span: Span,
}

pub enum Test<'a> {
    Any,
    /// Evaluates the value, and accepts it.
    Force,
    Number(i64),
    Constructor(Con, Vec<Pattern<'a>>),
    /// Matches the value twice, in this order.
    Both(Box<[Pattern<'a>; 2]>),
    /// Matches when one of its variables is needed.
    Lazy(Box<Pattern<'a>>),
}

impl<'a> Pattern<'a> {
    fn new(test: Test<'a>, span: Span) -> Self {
        Pattern { names: Vec::new(), test, span }
    }

    pub fn any(span: Span) -> Self {
        Pattern::new(Test::Any, span)
    }

    /// What to call the value that this is matched against.
    pub fn label(&self) -> &'a str {
        self.names.first().map_or("arg", |name| &name.text)
    }

    pub fn evaluates(&self) -> bool {
        !matches!(self.test, Test::Any | Test::Lazy(_))
    }

    /// This without the laziness at its top, for a match that is itself put off.
    pub fn matched_now(mut self) -> Self {
        match self.test {
            Test::Lazy(mut inner) => {
                inner.names.append(&mut self.names);
                inner.matched_now()
            }
            _ => self,
        }
    }

    pub fn variables(&self, found: &mut Vec<&'a Name>) {
        found.extend(&self.names);
        match &self.test {
            Test::Constructor(_, fields) => fields.iter().for_each(|field| field.variables(found)),
            Test::Both(both) => both.iter().for_each(|each| each.variables(found)),
            Test::Lazy(inner) => inner.variables(found),
            Test::Any | Test::Force | Test::Number(_) => {}
        }
    }
}

impl<'a> Lowering<'a> {
    /// Patterns that are matched together, so that no variable may be in two.
    pub fn patterns(&mut self, patterns: &'a [ast::Pattern]) -> Vec<Pattern<'a>> {
        self.check_distinct(patterns.iter().flat_map(ast::Pattern::variables));
        patterns.iter().map(|pattern| self.reduce(pattern, 0)).collect()
    }

    pub fn pattern(&mut self, pattern: &'a ast::Pattern) -> Pattern<'a> {
        self.patterns(std::slice::from_ref(pattern)).remove(0)
    }

    /// A wrong pattern is reported, and still binds its variables, so that no more errors follow.
    fn reduce(&mut self, pattern: &'a ast::Pattern, depth: usize) -> Pattern<'a> {
        let span = pattern.span;
        let links = match &pattern.kind {
            PatternKind::Text(codes) => codes.len(),
            PatternKind::List(items) => items.len(),
            PatternKind::Infix(chain) => chain.rest.len(),
            PatternKind::Record(_, fields) => fields.len(),
            _ => 1,
        };
        let reduced =
            self.fits(depth + links, span).then(|| self.reduce_parts(pattern, depth + links));
        let reduced = reduced.and_then(|it| it.map_err(|problem| self.problems.push(problem)).ok());
        reduced.unwrap_or_else(|| Pattern { names: pattern.variables(), ..Pattern::any(span) })
    }

    fn reduce_parts(
        &mut self,
        pattern: &'a ast::Pattern,
        depth: usize,
    ) -> Result<Pattern<'a>, Problem> {
        let span = pattern.span;
        let each = |this: &mut Self, parts: &'a [ast::Pattern]| -> Vec<_> {
            parts.iter().map(|part| this.reduce(part, depth)).collect()
        };
        let letter = |this: &mut Self, code| {
            this.character(code, span);
            Pattern::new(Test::Number(code.into()), span)
        };
        Ok(match &pattern.kind {
            PatternKind::Wildcard => Pattern::any(span),
            PatternKind::Variable(name) => Pattern { names: vec![name], ..Pattern::any(span) },
            PatternKind::Int(value) => Pattern::new(Test::Number(self.number(*value, span)), span),
            PatternKind::Char(code) => letter(self, *code),
            PatternKind::Text(codes) => {
                list(codes.iter().map(|&it| letter(self, it)).collect(), span)
            }
            PatternKind::List(items) => list(each(self, items), span),
            PatternKind::Tuple(parts) => Pattern::new(
                Test::Constructor(self.types.tuple(parts.len()), each(self, parts)),
                span,
            ),
            PatternKind::Constructor(name, fields) => {
                let (con, fields) = (self.constructor(name)?, each(self, fields));
                self.constructor_pattern(con, fields, span)?
            }
            PatternKind::Record(name, fields) => self.reduce_record(name, fields, span, depth)?,
            PatternKind::Infix(chain) => {
                self.reduce_tree(&chain.group(|it| self.fixity(it))?, depth)?
            }
            PatternKind::As(name, inner) => {
                let mut inner = self.reduce(inner, depth);
                inner.names.insert(0, name);
                inner
            }
            PatternKind::Lazy(inner) => {
                Pattern::new(Test::Lazy(Box::new(self.reduce(inner, depth))), span)
            }
            PatternKind::Bang(inner) => match self.reduce(inner, depth).matched_now() {
                inner @ Pattern { test: Test::Any, .. } => Pattern { test: Test::Force, ..inner },
                inner => inner,
            },
        })
    }

    /// Fields are tested in the order in which they are written. Where that goes back in the
    /// declaration, the constructor is matched again.
    fn reduce_record(
        &mut self,
        name: &'a Name,
        fields: &'a [(Name, ast::Pattern)],
        span: Span,
        depth: usize,
    ) -> Result<Pattern<'a>, Problem> {
        let con = self.constructor(name)?;
        let arity = self.place_fields(con, name, fields)?.len();
        let blank = || (0..arity).map(|_| Pattern::any(span)).collect::<Vec<_>>();
        let (mut earlier, mut pass, mut reached) = (Vec::new(), blank(), 0);
        for (label, field) in fields {
            let index = self.position(con, &label.text).expect("the field was placed");
            let field = self.reduce(field, depth);
            if field.evaluates() && index < replace(&mut reached, index) {
                earlier.push(self.constructor_pattern(con, replace(&mut pass, blank()), span)?);
            }
            pass[index] = field;
        }
        let both = |rest, first| Pattern::new(Test::Both(Box::new([first, rest])), span);
        Ok(earlier.into_iter().rfold(self.constructor_pattern(con, pass, span)?, both))
    }

    fn reduce_tree(
        &mut self,
        tree: &Tree<'a, ast::Pattern>,
        depth: usize,
    ) -> Result<Pattern<'a>, Problem> {
        match tree {
            Tree::Leaf(leaf) => Ok(self.reduce(leaf, depth)),
            Tree::Negate(..) => unreachable!("a negative literal is a leaf"),
            Tree::Binary(left, name, right) => {
                let fields = vec![self.reduce_tree(left, depth)?, self.reduce_tree(right, depth)?];
                let (con, span) = (self.constructor(name)?, fields[0].span.to(fields[1].span));
                self.constructor_pattern(con, fields, span)
            }
        }
    }

    pub fn constructor(&mut self, name: &'a Name) -> Result<Con, Problem> {
        match self.meaning(name)? {
            Meaning::Constructor(con) => Ok(con),
            _ => unreachable!("a capitalised name is a constructor"),
        }
    }

    fn constructor_pattern(
        &mut self,
        con: Con,
        mut fields: Vec<Pattern<'a>>,
        span: Span,
    ) -> Result<Pattern<'a>, Problem> {
        if self.types.settle_arity(con, fields.len()) != fields.len() {
            return Err(self.wrong_arity(con, fields.len(), span));
        }
        if self.types.is_erased(con) {
            return Ok(fields.remove(0));
        }
        let lazy = self.types.is_newtype(con) && !fields[0].evaluates();
        let pattern = Pattern::new(Test::Constructor(con, fields), span);
        Ok(if lazy { Pattern::new(Test::Lazy(Box::new(pattern)), span) } else { pattern })
    }
}

fn list(items: Vec<Pattern>, span: Span) -> Pattern {
    let cell = |con, fields| Pattern::new(Test::Constructor(con, fields), span);
    items
        .into_iter()
        .rfold(cell(Con::NIL, Vec::new()), |tail, item| cell(Con::CONS, vec![item, tail]))
}
