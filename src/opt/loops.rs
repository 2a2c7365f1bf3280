//! Inlines small loops where their result is awaited, which saves the call and the return. The
//! loop is copied, with what awaits it at each of its exits.
//!
//! ```text
//! elem x ys = case ys of { Nil -> False; Cons y rest -> if x == y then True else elem x rest }
//! add x ys = case elem x ys of { False -> Cons x ys; True -> ys }
//! ```
//! becomes
//! ```text
//! add.elem x zs ys = case zs of
//!   { Nil -> Cons x ys; Cons y rest -> if x == y then ys else add.elem x rest ys }
//! add x ys = add.elem x ys ys
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::Optimiser;
use super::calls::CallGraph;
use super::cost::{spill, weight};
use super::terms::bind_all;
use crate::ir::build::{call, var, vars};
use crate::ir::{Case, Expr, Global, Join, Kind, Program, Site, Var, deep};

/// The heaviest function that is copied.
const HEAVIEST: usize = 100;
/// The weight that a copy may add.
const ADDED: usize = 100;
/// The most free variables that could fit the registers beside a loop's own.
const MOST_CARRIED: usize = 5;

impl Optimiser<'_> {
    pub(super) fn inline_loops(&mut self) {
        let graph = CallGraph::new(self.program);
        self.inliner.allowance = self.allowance(&graph);
        let repeated = repeated(self.program, &graph);
        for owner in graph.order().filter(|it| repeated.contains(it)) {
            if self.scaled(ADDED, owner) == 0 {
                continue;
            }
            let mut body = self.program[owner].body.clone();
            let mut found = false;
            body.walk(&mut |expr| found |= self.awaited_loop(expr, &graph).is_some());
            if !found {
                continue;
            }
            let first = self.program.definitions.len();
            lift_joins(self.program, owner, &mut body, &mut FxHashMap::default());
            let mut changed = false;
            for join in self.program.globals().skip(first) {
                let mut body = self.program[join].body.take();
                changed |= self.inline_within(owner, &mut body, &graph);
                self.program[join].body = body;
            }
            if self.inline_within(owner, &mut body, &graph) || changed {
                self.program[owner].body = body;
            }
        }
    }

    fn awaited_loop(&self, expr: &Expr, graph: &CallGraph) -> Option<Global> {
        let Kind::Case(case) = &expr.kind else { return None };
        let (callee, _) = self.program.as_saturated(&case.scrutinee)?;
        let is_light = || weight(&self.program[callee].body) <= self.scaled(HEAVIEST, callee);
        (graph.group_of(callee).is_some() && self.inliner.allowance > 0 && is_light())
            .then_some(callee)
    }

    fn inline_within(&mut self, owner: Global, body: &mut Expr, graph: &CallGraph) -> bool {
        let mut changed = false;
        body.rewrite(&mut |expr| {
            if let Some(callee) = self.awaited_loop(expr, graph)
                && let Some(inlined) = self.copy_loop(owner, callee, expr)
            {
                (*expr, changed) = (inlined, true);
            }
        });
        changed
    }

    /// A call that does what the case `expr` does, unless it would run out of registers.
    fn copy_loop(&mut self, owner: Global, callee: Global, expr: &Expr) -> Option<Expr> {
        let (Kind::Case(case), site) = (&expr.kind, expr.site) else { return None };
        let mut args = case.scrutinee.as_call()?.1.to_vec();
        let mut case = case.clone();
        case.scrutinee = Kind::Int(0).at(site);
        let mut carried = Kind::Case(case.clone()).at(site).free_vars();

        let (mut params, mut body) = self.program.unfold(callee);
        // A parameter that never changes does for the variable that is passed in it.
        let mut aliases = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            if let Some(at) = carried.iter().position(|&it| arg.as_var() == Some(it))
                && is_static(&body, callee, index, params[index])
            {
                aliases.push((carried.remove(at), var(params[index], site)));
            }
        }
        if carried.len() > MOST_CARRIED {
            return None;
        }
        let name = format!("{}.{}", self.program[owner].name, self.program[callee].name);
        let copy = self.program.define(name, Vec::new(), Kind::Int(0).at(site));
        let joins = share_branches(self.program, &mut case, site);
        body.for_each_leaf_mut(&mut |leaf| match self.program.as_saturated(leaf) {
            Some((function, args)) if function == callee => {
                *leaf = call(copy, [args, &vars(&carried, site)].concat(), leaf.site)
            }
            _ if matches!(leaf.kind, Kind::Jump(..) | Kind::Fail(_)) => {}
            _ => {
                case.scrutinee = leaf.take();
                *leaf = self.program.copy(&Kind::Case(case.clone()).at(site));
            }
        });
        let around = |scope, join| Kind::Join(Box::new(Join { scope, ..join })).at(site);
        let mut body = bind_all(aliases, joins.into_iter().fold(body, around));
        params.extend(&carried);
        self.program.rename(&mut params, &mut body);
        (self.program[copy].params, self.program[copy].body) = (params, body);
        self.simplify_definition(copy);

        let added = weight(&self.program[copy].body).saturating_sub(weight(expr));
        if added > self.scaled(ADDED, owner) || spill(&self.program[copy]) > 0 {
            return None;
        }
        self.inliner.allowance = self.inliner.allowance.saturating_sub(added);
        args.extend(vars(&carried, site));
        Some(call(copy, args, site))
    }
}

/// The definitions that are part of a recursion, or that one can reach.
fn repeated(program: &Program, graph: &CallGraph) -> FxHashSet<Global> {
    let mut repeated = FxHashSet::default();
    for group in graph.groups.iter().rev() {
        if graph.is_recursive(group) || repeated.contains(&group[0]) {
            for &global in group {
                program[global]
                    .body
                    .walk(&mut |expr| repeated.extend(expr.as_call().map(|(it, _)| it)));
            }
        }
    }
    repeated
}

/// Whether each tail call of `function` in `body` passes `param` on at `index`.
fn is_static(body: &Expr, function: Global, index: usize, param: Var) -> bool {
    let mut names = vec![param];
    body.walk(&mut |expr| match &expr.kind {
        Kind::Case(case) if case.scrutinee.as_var() == Some(param) => names.push(case.binder),
        _ => {}
    });
    let mut passed = true;
    body.for_each_leaf(&mut |leaf| {
        if let Some((_, args)) = leaf.as_call().filter(|(it, _)| *it == function) {
            passed &= args.get(index).and_then(Expr::as_var).is_some_and(|it| names.contains(&it));
        }
    });
    passed
}

/// Replaces each branch by a jump, and gives the join points, whose scopes are missing.
fn share_branches(program: &mut Program, case: &mut Case, site: Site) -> Vec<Join> {
    let alts = case.alts.iter_mut().map(|alt| (alt.fields.clone(), &mut alt.body));
    let branches = alts.chain(case.default.iter_mut().map(|body| (Vec::new(), body)));
    let share = |(mut params, branch): (Vec<Var>, &mut Expr)| {
        params.push(case.binder);
        let label = program.fresh("exit");
        let mut body = std::mem::replace(branch, Kind::Jump(label, vars(&params, site)).at(site));
        program.rename(&mut params, &mut body);
        Join { label, params, body, scope: Kind::Int(0).at(site) }
    };
    branches.filter(|(_, branch)| !branch.is_failure()).map(share).collect()
}

/// Makes each join point a function, so that any case can move out of its definition.
fn lift_joins(
    program: &mut Program,
    owner: Global,
    expr: &mut Expr,
    lifted: &mut FxHashMap<Var, (Global, Vec<Var>)>,
) {
    if let Kind::Join(join) = &mut expr.kind {
        deep(|| lift_joins(program, owner, &mut join.body, lifted));
        let mut captured = join.body.free_vars();
        captured.retain(|it| !join.params.contains(it));
        // The first parameter keeps it from being a constant.
        let (mut params, mut body) =
            ([&[program.fresh("unused")], &captured[..], &join.params].concat(), join.body.take());
        program.rename(&mut params, &mut body);
        let function = program.define(format!("{}.join", program[owner].name), params, body);
        lifted.insert(join.label, (function, captured));
        *expr = join.scope.take();
        return deep(|| lift_joins(program, owner, expr, lifted));
    }
    expr.for_each_child_mut(|child| lift_joins(program, owner, child, lifted));
    if let Kind::Jump(label, args) = &mut expr.kind {
        let ((function, captured), site) = (&lifted[label], expr.site);
        let args = [vec![Kind::Int(0).at(site)], vars(captured, site), std::mem::take(args)];
        *expr = call(*function, args.concat(), site);
    }
}
