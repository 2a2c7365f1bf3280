//! The shapes of arguments that a function can be specialised for.

use rustc_hash::FxHashMap;

use crate::ir::build::{call, var};
use crate::ir::{Con, Expr, Global, Kind, Program, Site, Var};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// Anything. It becomes a parameter of the copy.
    Hole,
    Int(i64),
    Char(u32),
    Con(Con, Vec<Pattern>),
    /// A global with this many arguments.
    Call(Global, usize),
}

/// The variables in scope that are known to be a constructor or partial application of atoms.
#[derive(Default)]
pub struct Shapes(pub FxHashMap<Var, Expr>);

impl Shapes {
    pub fn view<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        expr.as_var().and_then(|name| self.0.get(&name)).unwrap_or(expr)
    }
}

impl Pattern {
    /// Moves out of `expr`, which matches, what goes in the holes.
    pub fn extract(&self, mut expr: Expr, shapes: &Shapes, holes: &mut Vec<Expr>) {
        if *self == Pattern::Hole {
            return holes.push(expr);
        }
        if expr.as_var().is_some() {
            expr = shapes.view(&expr).clone();
        }
        let parts = expr.arguments_mut().iter_mut().map(Expr::take);
        match self {
            Pattern::Con(_, fields) => fields
                .iter()
                .zip(parts)
                .for_each(|(field, part)| field.extract(part, shapes, holes)),
            _ => holes.extend(parts),
        }
    }

    /// The expression that matches, with a new variable in each hole.
    pub fn build(
        &self,
        program: &mut Program,
        like: Var,
        site: Site,
        holes: &mut Vec<Var>,
    ) -> Expr {
        match self {
            Pattern::Hole => {
                holes.push(program.namesake(like));
                var(holes[holes.len() - 1], site)
            }
            Pattern::Int(value) => Kind::Int(*value).at(site),
            Pattern::Char(code) => Kind::Char(*code).at(site),
            Pattern::Con(con, fields) => {
                let fields = fields.iter().map(|it| it.build(program, like, site, holes));
                Kind::Con(*con, fields.collect()).at(site)
            }
            Pattern::Call(function, count) => {
                let params = program[*function].params[..*count].to_vec();
                let args =
                    params.into_iter().map(|it| Pattern::Hole.build(program, it, site, holes));
                call(*function, args.collect(), site)
            }
        }
    }

    /// Whether this is a whole list.
    pub fn is_list(&self) -> bool {
        match self {
            Pattern::Con(Con::CONS, fields) => fields[1].is_list(),
            other => matches!(other, Pattern::Con(Con::NIL, _)),
        }
    }

    pub fn for_each_global(&self, visit: &mut impl FnMut(Global)) {
        match self {
            Pattern::Con(_, fields) => fields.iter().for_each(|it| it.for_each_global(visit)),
            Pattern::Call(function, _) => visit(*function),
            _ => {}
        }
    }
}
