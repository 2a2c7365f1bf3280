//! Unboxed arguments: a loop that is sure to take a parameter apart is given the fields instead.
//!
//! ```text
//! spin p = case p of Pair n total -> if n == 0 then total else spin (Pair (n - 1) (total + n))
//! ```
//! becomes a wrapper, which is inlined, and a worker:
//! ```text
//! spin p = case p of Pair n total -> spin.worker n total
//! spin.worker n total = if n == 0 then total else spin.worker (n - 1) (total + n)
//! ```

use super::Optimiser;
use super::calls::CallGraph;
use super::cost::spill;
use super::demand::{Match, Need, Strictness};
use super::terms::bind;
use crate::ir::build::{call, case, fail, vars};
use crate::ir::{Alt, Global, Kind, Var};

impl Optimiser<'_> {
    /// Says whether any function was split.
    pub(super) fn unbox_arguments(&mut self) -> bool {
        let mut changed = false;
        let graph = CallGraph::new(self.program);
        let strictness = Strictness::of(self.program, &graph);
        for function in graph.order().filter(|it| graph.breakers.contains(it)) {
            if self.generic.contains(&function) {
                continue;
            }
            let mut worker = function;
            let params = self.program[function].params.clone();
            // From the last, so that the others keep their positions in each new worker.
            for (index, &param) in params.iter().enumerate().rev() {
                if let Need::Matched(only) = strictness.of_function(function).on(param)
                    && !strictness.effects.in_variable(param)
                    && self.builds_argument(worker, index)
                {
                    worker = self.split(worker, index, only).unwrap_or(worker);
                }
            }
            changed |= worker != function;
        }
        changed
    }

    /// Whether some recursive call builds or takes apart what it passes for the parameter.
    fn builds_argument(&self, function: Global, index: usize) -> bool {
        let (mut binders, mut builds) = (Vec::new(), false);
        self.program[function].body.walk(&mut |expr| match (&expr.kind, expr.as_call()) {
            (Kind::Case(case), _) if !case.alts.is_empty() => binders.push(case.binder),
            (_, Some((callee, args))) if callee == function && index < args.len() => {
                builds |= args[index].as_var().is_none_or(|it| binders.contains(&it));
            }
            _ => {}
        });
        builds
    }

    /// Makes `function` a wrapper, unless the worker would run out of registers.
    fn split(&mut self, function: Global, index: usize, only: Match) -> Option<Global> {
        let original = self.program[function].clone();
        let site = only.site;
        let (mut params, body) = self.program.unfold(function);
        let fields = self.fields(only);
        let boxed = params.splice(index..=index, fields.clone()).next()?;
        let body = bind(boxed, Kind::Con(only.con, vars(&fields, site)).at(site), body);
        let worker = self.program.define(format!("{}.worker", original.name), params, body);

        let fields = self.fields(only);
        let mut args = vars(&original.params, site);
        let scrutinee = args.splice(index..=index, vars(&fields, site)).next()?;
        let alt = Alt { con: only.con, fields, body: call(worker, args, site) };
        let default = only.otherwise.map(|(failure, site)| fail(failure, site));
        let binder = self.program.fresh("boxed");
        self.program[function].body = case(scrutinee, binder, vec![alt], default, site);

        self.inliner.offer(self.program, function);
        self.simplify_definition(worker);
        if spill(&self.program[worker]) > spill(&original) {
            self.program[function] = original;
            self.inliner.withdraw(function);
            return None;
        }
        Some(worker)
    }

    fn fields(&mut self, only: Match) -> Vec<Var> {
        (0..self.program.constructors[only.con].arity)
            .map(|_| self.program.fresh("field"))
            .collect()
    }
}
