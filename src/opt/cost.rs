//! Estimates of what the code generator will make of an expression.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Definition, Expr, Global, Kind, Program, Var, deep};
use crate::machine::{FIELDS, REGISTERS, SAVED};

/// About how much [`weight`] goes into one template.
pub const WEIGHT_OF_TEMPLATE: usize = 3;

/// The size of the code that evaluates `expr`. Every threshold of the optimiser is in this unit.
pub fn weight(expr: &Expr) -> usize {
    if expr.is_childless() {
        return 0;
    }
    let all = |exprs: &[Expr]| exprs.iter().map(lazy_weight).sum::<usize>();
    deep(|| match &expr.kind {
        Kind::Var(_) | Kind::Global(_) | Kind::Int(_) | Kind::Char(_) | Kind::Fail(_) => 0,
        Kind::Con(_, fields) => fields.len().div_ceil(FIELDS) + all(fields),
        Kind::Prim(prim, operands) => {
            (if prim.is_fast() { 1 } else { 3 }) + operands.iter().map(weight).sum::<usize>()
        }
        Kind::App(head, args) => 2 + weight(head) + all(args),
        Kind::Jump(_, args) => all(args),
        Kind::Lam(_, body) => 3 + weight(body),
        Kind::Let(_, bound, body) => lazy_weight(bound) + weight(body),
        Kind::LetRec(bindings, body) => {
            bindings.iter().map(|(_, bound)| 3 + lazy_weight(bound)).sum::<usize>() + weight(body)
        }
        Kind::Case(case) => {
            let each = if matches!(case.scrutinee.kind, Kind::Prim(..)) { 1 } else { 2 };
            weight(&case.scrutinee) + case.branches().map(|it| each + weight(it)).sum::<usize>()
        }
        Kind::Join(join) => 1 + weight(&join.body) + weight(&join.scope),
    })
}

fn lazy_weight(expr: &Expr) -> usize {
    weight(expr) + if expr.is_atom() || matches!(expr.kind, Kind::Con(..)) { 0 } else { 2 }
}

pub fn total_weight(program: &Program, globals: impl IntoIterator<Item = Global>) -> usize {
    globals.into_iter().map(|global| 2 + weight(&program[global].body)).sum()
}

/// By how many variables the definition overflows, at worst, the registers, a stack frame or a
/// heap node. Whatever overflows is packed into further nodes, which is slow.
pub fn spill(definition: &Definition) -> usize {
    let mut liveness = Liveness::default();
    liveness.live(&definition.body);
    liveness.spill.max(definition.params.len().saturating_sub(REGISTERS))
}

#[derive(Default)]
struct Liveness {
    labels: FxHashMap<Var, FxHashSet<Var>>,
    spill: usize,
}

impl Liveness {
    fn fit(&mut self, count: usize, room: usize) {
        self.spill = self.spill.max(count.saturating_sub(room));
    }

    fn lazy(&mut self, expr: &Expr) -> FxHashSet<Var> {
        let live = self.live(expr);
        if !matches!(expr.kind, Kind::Con(..)) {
            self.fit(live.len(), FIELDS);
        }
        live
    }

    fn live(&mut self, expr: &Expr) -> FxHashSet<Var> {
        let mut live = deep(|| match &expr.kind {
            Kind::Var(var) => FxHashSet::from_iter([*var]),
            Kind::Prim(_, operands) => operands.iter().flat_map(|it| self.live(it)).collect(),
            Kind::App(body, _)
            | Kind::Lam(_, body)
            | Kind::Let(_, _, body)
            | Kind::LetRec(_, body) => self.live(body),
            Kind::Jump(label, _) => self.labels.get(label).cloned().unwrap_or_default(),
            Kind::Case(case) => {
                let mut live: FxHashSet<_> = case.branches().flat_map(|it| self.live(it)).collect();
                expr.for_each_binder(|var| _ = live.remove(&var));
                if !matches!(case.scrutinee.kind, Kind::Prim(..)) {
                    self.fit(live.len(), SAVED);
                }
                live.extend(self.live(&case.scrutinee));
                live
            }
            Kind::Join(join) => {
                let mut live = self.live(&join.body);
                expr.for_each_binder(|var| _ = live.remove(&var));
                self.labels.insert(join.label, live);
                self.live(&join.scope)
            }
            _ => FxHashSet::default(),
        });
        for child in expr.lazy_children() {
            live.extend(self.lazy(child));
        }
        expr.for_each_binder(|var| _ = live.remove(&var));
        live
    }
}
