//! Speculation of whole thunks of arithmetic, where they could otherwise pile up in a chain.
//!
//! ```text
//! go n a b = if n == 0 then a else go (n - 1) b (mod (a + b) 97)
//! ```
//! is lazy in `b`, so each round would keep a thunk that points to the last. It becomes
//! ```text
//! go n a b = if n == 0 then a else
//!   let s = a + b in if ready s then (let !v = mod s 97 in go (n - 1) b v)
//!                               else go (n - 1) b (mod (a + b) 97)
//! ```
//!
//! The core speculates only sums and comparisons. Its other operations always run, so tests come
//! first that show that they cannot fault. An attempt evaluates nothing, and so has no effect.

use petgraph::algo::kosaraju_scc;
use petgraph::visit::{Dfs, Reversed, Walker};
use rustc_hash::FxHashSet;

use super::Optimiser;
use super::cost::weight;
use super::flow::{Flow, Subject};
use super::terms::{bind, bind_all, join, jump};
use crate::ir::build::{binary, branch, force, int, var};
use crate::ir::{Expr, Kind, Prim, Program, Site, Var, deep};
use crate::machine::{Config, Overflow};

/// The heaviest thunk that is attempted.
const HEAVIEST: usize = 40;
/// The code generator speculates this many sums by itself.
const MOST_SUMS: usize = 2;

impl Optimiser<'_> {
    pub(super) fn speculate(&mut self) {
        let mut allowance = self.late_allowance();
        // The flow analysis knows only thunks that have names.
        let mut named = self.program.clone();
        let mut thunks = FxHashSet::default();
        named.for_each_body(|program, owner, body| {
            let heaviest = self.scaled(HEAVIEST, owner);
            Namer { program, heaviest, thunks: &mut thunks }.strict(body);
        });
        let chained = in_chains(&named, thunks);
        self.program.variables = std::mem::take(&mut named.variables);
        for global in named.reachable() {
            let mut changed = false;
            named[global].body.rewrite(&mut |expr| {
                if let Kind::Let(name, thunk, rest) = &mut expr.kind
                    && chained.contains(name)
                    && needs_help(thunk)
                    && let Some(left) = allowance.checked_sub(2 * weight(thunk))
                {
                    *expr = attempt(self.program, self.config, *name, thunk.take(), rest.take());
                    (allowance, changed) = (left, true);
                }
            });
            if changed {
                self.program[global].body = named[global].body.take();
            }
        }
    }
}

/// Binds each thunk of arithmetic by a `let`, outside of the values that hold it.
struct Namer<'a> {
    program: &'a mut Program,
    heaviest: usize,
    thunks: &'a mut FxHashSet<Var>,
}

impl Namer<'_> {
    fn strict(&mut self, expr: &mut Expr) {
        let mut bindings = Vec::new();
        deep(|| match &mut expr.kind {
            Kind::Let(name, bound, body) => {
                match self.suits(bound) {
                    true => _ = self.thunks.insert(*name),
                    false => self.lazy(bound, &mut bindings),
                }
                self.strict(body);
            }
            Kind::LetRec(bindings, body) => {
                let thunks = bindings.iter_mut().map(|(_, bound)| bound);
                for thunk in Vec::from_iter(thunks.filter(|it| !self.program.is_value(it))) {
                    self.strict(thunk);
                }
                self.strict(body);
            }
            Kind::Case(_) | Kind::Join(_) => expr.for_each_child_mut(|child| self.strict(child)),
            _ => expr.arguments_mut().iter_mut().for_each(|arg| self.lazy(arg, &mut bindings)),
        });
        *expr = bind_all(bindings, expr.take());
    }

    fn lazy(&mut self, expr: &mut Expr, bindings: &mut Vec<(Var, Expr)>) {
        if self.program.is_value(expr) {
            deep(|| expr.arguments_mut().iter_mut().for_each(|arg| self.lazy(arg, bindings)));
        } else if self.suits(expr) {
            let name = self.program.fresh("t");
            self.thunks.insert(name);
            bindings.push((name, std::mem::replace(expr, var(name, expr.site))));
        } else {
            self.strict(expr);
        }
    }

    fn suits(&self, thunk: &Expr) -> bool {
        !thunk.is_atom() && is_arithmetic(thunk) && weight(thunk) <= self.heaviest
    }
}

/// Whether `expr` does nothing but evaluate, compare and compute numbers.
fn is_arithmetic(expr: &Expr) -> bool {
    let is_operand = |it: &Expr| matches!(it.kind, Kind::Var(_) | Kind::Int(_) | Kind::Char(_));
    deep(|| match &expr.kind {
        Kind::Prim(prim, operands) => prim.is_arithmetic() && operands.iter().all(is_operand),
        Kind::Case(case) => {
            let is_step = match case.scrutinee.kind {
                Kind::Prim(prim, _) => prim.is_comparison() || case.alts.is_empty(),
                Kind::Var(_) => case.alts.is_empty(),
                _ => false,
            };
            is_step && is_arithmetic(&case.scrutinee) && case.branches().all(is_arithmetic)
        }
        Kind::Join(join) => is_arithmetic(&join.body) && is_arithmetic(&join.scope),
        Kind::Jump(_, args) => args.iter().all(Expr::is_atom),
        _ => expr.is_atom(),
    })
}

/// Whether the code generator could not speculate `thunk` as it is.
fn needs_help(thunk: &Expr) -> bool {
    let (mut sums, mut is_more) = (0, false);
    thunk.walk(&mut |expr| match &expr.kind {
        Kind::Prim(prim, _) if prim.is_fast() => sums += 1,
        Kind::Prim(..) => is_more = true,
        Kind::Case(case) => is_more |= !case.alts.is_empty(),
        _ => {}
    });
    is_more || sums > MOST_SUMS
}

/// Those of `thunks` that may evaluate another built in the same place, and those that they read.
fn in_chains(program: &Program, mut thunks: FxHashSet<Var>) -> FxHashSet<Var> {
    let Flow { graph, nodes, .. } = Flow::of(program);
    let node = |&thunk: &Var| nodes[&Subject::Var(thunk)];
    let cycles = kosaraju_scc(&graph).into_iter().filter(|group| group.len() > 1);
    let cyclic: FxHashSet<_> = cycles.flatten().collect();
    let mut search = Dfs::empty(&graph);
    search.stack.extend(thunks.iter().map(node).filter(|it| cyclic.contains(it)));
    let read: FxHashSet<_> = search.iter(Reversed(&graph)).collect();
    thunks.retain(|thunk| read.contains(&node(thunk)));
    thunks
}

/// `let name = thunk in rest`, with the thunk's value in its place if that can be had at once.
fn attempt(program: &mut Program, config: &Config, name: Var, thunk: Expr, rest: Expr) -> Expr {
    let [done, give_up] = ["done", "later"].map(|label| program.fresh(label));
    let (copy, site) = (program.copy(&thunk), thunk.site);
    let code = Attempt { program, config, done, give_up, site }.expr(copy, Vec::new());
    join(done, vec![name], rest, join(give_up, Vec::new(), jump(done, vec![thunk], site), code))
}

struct Attempt<'a> {
    program: &'a mut Program,
    config: &'a Config,
    /// The join point that takes the value, and the one that builds the thunk.
    done: Var,
    give_up: Var,
    site: Site,
}

impl Attempt<'_> {
    /// `numbers` are the variables that are known to be ready.
    fn expr(&mut self, mut expr: Expr, mut numbers: Vec<Var>) -> Expr {
        let site = expr.site;
        match &mut expr.kind {
            Kind::Prim(prim, _) if !prim.is_fast() => {
                let value = self.program.fresh("n");
                self.expr(force(value, expr, var(value, site)), numbers)
            }
            Kind::Case(case)
                if matches!(case.scrutinee.kind, Kind::Prim(Prim::Add | Prim::Sub, _)) =>
            {
                // The core speculates the sum, and one that overflows is not ready.
                numbers.push(case.binder);
                let rest = self.expr(case.default.take().expect("it only evaluates"), numbers);
                let tests = vec![self.is_ready(case.binder)];
                bind(case.binder, case.scrutinee.take(), self.provided(tests, rest))
            }
            Kind::Case(case) => {
                let mut operands = case.scrutinee.free_vars();
                operands.retain(|it| !numbers.contains(it));
                let mut tests: Vec<_> = operands.iter().map(|&it| self.is_ready(it)).collect();
                tests.extend(self.is_safe(&case.scrutinee));
                numbers.extend(operands);
                if !matches!(case.scrutinee.kind, Kind::Prim(prim, _) if prim.is_comparison()) {
                    numbers.push(case.binder);
                }
                for branch in case.branches_mut() {
                    *branch = self.expr(branch.take(), numbers.clone());
                }
                self.provided(tests, expr)
            }
            Kind::Join(_) => {
                expr.for_each_child_mut(|it| *it = self.expr(it.take(), numbers.clone()));
                expr
            }
            Kind::Jump(..) => expr,
            _ => jump(self.done, vec![expr], site),
        }
    }

    fn is_ready(&self, operand: Var) -> Expr {
        Kind::Prim(Prim::Ready, vec![var(operand, self.site)]).at(self.site)
    }

    /// Tests that are enough to show that an operation on numbers does not fault.
    fn is_safe(&self, operation: &Expr) -> Vec<Expr> {
        let Kind::Prim(prim, operands) = &operation.kind else { return Vec::new() };
        let test = |prim, it: &Expr, by| binary(prim, it.clone(), int(by, self.site), self.site);
        let within = |it, limit: i64| [test(Prim::Le, it, limit), test(Prim::Ge, it, -limit)];
        let most = i64::MAX >> (64 - self.config.int_width);
        match (prim, &operands[..]) {
            (Prim::Mul, _) if self.config.overflow == Overflow::Wrap => Vec::new(),
            (
                Prim::Mul,
                [it, Expr { kind: Kind::Int(by), .. }] | [Expr { kind: Kind::Int(by), .. }, it],
            ) => within(it, most.checked_div(*by).unwrap_or(most).abs()).into(),
            (Prim::Mul, _) => operands.iter().flat_map(|it| within(it, most.isqrt())).collect(),
            (Prim::Quot | Prim::Rem | Prim::Div | Prim::Mod, [_, by]) => match by.kind {
                Kind::Int(1..) => Vec::new(),
                _ => vec![test(Prim::Gt, by, 0)],
            },
            _ => Vec::new(),
        }
    }

    fn provided(&mut self, tests: Vec<Expr>, rest: Expr) -> Expr {
        tests.into_iter().rfold(rest, |rest, test| {
            let give_up = jump(self.give_up, Vec::new(), self.site);
            branch(self.program.fresh("holds"), test, rest, give_up, self.site)
        })
    }
}
