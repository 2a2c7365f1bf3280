//! Lambda lifting. Afterwards every function is a global, and every function value is a global
//! with too few arguments, so no other pass has to mind lambdas.
//!
//! ```text
//! scale k xs = map (\x -> k * x) xs
//! ```
//! becomes
//! ```text
//! scale k xs = map (scale.fn k) xs
//! scale.fn k x = k * x
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::build::{call, vars};
use crate::ir::{Expr, Failure, Global, Kind, Program, Var};

pub fn lift_lambdas(program: &mut Program) {
    let first_lifted = program.definitions.len();
    program.for_each_body(|program, owner, body| {
        Lifter { program, owner, lifted: FxHashMap::default() }.expr(body)
    });
    // A lifted function's first parameters are still the very variables that it captured.
    for global in program.globals().skip(first_lifted) {
        (program[global].params, program[global].body) = program.unfold(global);
    }
}

struct Lifter<'a> {
    program: &'a mut Program,
    owner: Global,
    /// Each local function's global, and the variables that it captures.
    lifted: FxHashMap<Var, (Global, Vec<Var>)>,
}

fn is_lambda(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Lam(..))
}

impl Lifter<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let site = expr.site;
        match &mut expr.kind {
            Kind::Var(var) => {
                if let Some((global, captured)) = self.lifted.get(var) {
                    *expr = call(*global, vars(captured, site), site);
                }
                return;
            }
            Kind::Let(var, bound, body) if is_lambda(bound) => {
                *expr = Kind::LetRec(vec![(*var, bound.take())], Box::new(body.take())).at(site);
            }
            _ => {}
        }
        if let Kind::LetRec(bindings, _) = &mut expr.kind {
            let functions = bindings.extract_if(.., |(_, bound)| is_lambda(bound)).collect();
            self.named(functions);
        }
        expr.for_each_child_mut(|child| self.expr(child));
        match &mut expr.kind {
            Kind::LetRec(bindings, body) if bindings.is_empty() => *expr = body.take(),
            Kind::Lam(..) => {
                let captured = expr.free_vars();
                let global = self.declare("fn");
                self.complete(global, &captured, expr.take());
                *expr = call(global, vars(&captured, site), site);
            }
            _ => {}
        }
    }

    /// Lifts functions that may call each other.
    fn named(&mut self, functions: Vec<(Var, Expr)>) {
        let mut seen: FxHashSet<_> = functions.iter().map(|(var, _)| *var).collect();
        let captured: Vec<_> = functions
            .iter()
            .flat_map(|(_, lambda)| lambda.free_vars())
            .flat_map(|var| self.lifted.get(&var).map_or(vec![var], |(_, its)| its.clone()))
            .filter(|&var| seen.insert(var))
            .collect();
        for (var, _) in &functions {
            let global = self.declare(&self.program.variables[var.0 as usize].clone());
            self.lifted.insert(*var, (global, captured.clone()));
        }
        for (var, mut lambda) in functions {
            lambda.for_each_child_mut(|body| self.expr(body));
            self.complete(self.lifted[&var].0, &captured, lambda);
        }
    }

    fn declare(&mut self, name: &str) -> Global {
        let name = format!("{}.{name}", self.program[self.owner].name);
        self.program.define(name, Vec::new(), Kind::Fail(Failure::Type).at(Default::default()))
    }

    fn complete(&mut self, global: Global, captured: &[Var], lambda: Expr) {
        let Kind::Lam(params, body) = lambda.kind else { unreachable!("only lambdas are lifted") };
        self.program[global].params = [captured, &params].concat();
        self.program[global].body = *body;
    }
}
