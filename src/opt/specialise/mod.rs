//! Copies of functions for the shapes of their arguments: [`functions`], the calls that produce
//! them ([`fuse`]) and [`constructors`].
//!
//! A copy is simplified, and the calls within it are specialised in turn. One with the same shape
//! finds the copy in a table, which ties the loop. A copy is kept only if it pays, fits the
//! registers and fits the allowance for code.

mod constructors;
mod functions;
mod fuse;
mod pattern;
mod usage;

use rustc_hash::{FxHashMap, FxHashSet};

use self::pattern::{Pattern, Shapes};
use self::usage::Profiles;
use super::Optimiser;
use super::calls::CallGraph;
use super::cost::{spill, weight};
use super::terms::bind_all;
use crate::ir::build::{apply, call, vars};
use crate::ir::{Expr, Global, Kind, deep};

/// The most functions that may be combined in one copy.
const MOST_PARTS: usize = 16;
/// The most copies that may be under way at once.
const DEEPEST: usize = 24;

/// A copy that ties no loop is kept only if it is this light.
const PEELED: usize = 60;
/// A copy is named after its parts, cut to this many characters.
const LONGEST_NAME: usize = 48;

/// What copies are made for. Each goal includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Goal {
    Functions,
    Fusion,
    Constructors,
}

impl Goal {
    /// The heaviest copy. What it saves is the same at any size.
    fn heaviest(self) -> usize {
        match self {
            Goal::Functions => 1000,
            Goal::Fusion => 150,
            Goal::Constructors => 100,
        }
    }

    /// How far a copy may overflow the registers, and still be faster.
    fn tolerated_spill(self) -> usize {
        match self {
            Goal::Functions => 2,
            Goal::Fusion => 1,
            Goal::Constructors => 0,
        }
    }
}

/// A function and the shapes of its arguments, of which there are at least as many as parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    function: Global,
    args: Vec<Pattern>,
}

/// The copies made so far. They stay valid until some function's parameters change.
#[derive(Default)]
pub struct Copies {
    /// `None` for a copy that was not worth keeping.
    table: FxHashMap<Key, Option<Global>>,
    /// How many functions each copy combines.
    parts: FxHashMap<Global, usize>,
    /// The copies for constructor patterns.
    unpacked: FxHashSet<Global>,
}

impl Copies {
    pub fn forget(&mut self) {
        self.table.clear();
    }
}

impl Optimiser<'_> {
    /// Says whether any call changed. With `peel`, a producer that consumes its own results has
    /// its outermost level fused.
    pub(super) fn specialise(&mut self, goal: Goal, peel: bool) -> bool {
        let graph = CallGraph::new(self.program);
        self.copies.table.retain(|_, copy| copy.and_then(|it| graph.group_of(it)).is_some());
        self.inliner.allowance = self.allowance(&graph);
        let mut profiles = Profiles::default();
        for (index, group) in graph.groups.iter().enumerate() {
            profiles.add(self.program, group, index, graph.is_recursive(group));
        }
        let fuel = 4 * self.inliner.allowance;
        let shapes = Shapes::default();
        let mut specialiser = Specialiser {
            optimiser: self,
            goal,
            peel,
            owner: 0,
            profiles,
            shapes,
            under_way: Vec::new(),
            loops_tied: 0,
            fuel,
            changes: 0,
        };
        for global in graph.order() {
            specialiser.owner = specialiser.profiles[global].group;
            specialiser.definition(global);
        }
        specialiser.changes > 0
    }
}

struct Specialiser<'s, 'p> {
    optimiser: &'s mut Optimiser<'p>,
    goal: Goal,
    /// See [`Optimiser::specialise`].
    peel: bool,
    /// The binding group whose calls are being specialised.
    owner: usize,
    profiles: Profiles,
    shapes: Shapes,
    /// The copies whose calls are being specialised.
    under_way: Vec<Global>,
    /// How many calls have gone back to one of those, and so tied a loop.
    loops_tied: usize,
    /// The weight of copies that may still be tried.
    fuel: usize,
    /// How many calls have gone to copies.
    changes: usize,
}

impl Specialiser<'_, '_> {
    fn definition(&mut self, global: Global) {
        // The old body stays in place meanwhile, as it may be copied.
        let mut body = self.optimiser.program[global].body.clone();
        self.expr(&mut body);
        self.optimiser.program[global].body = body;
        self.profiles.update(self.optimiser.program, global);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            Kind::Let(name, bound, body) => {
                deep(|| self.expr(bound));
                if self.optimiser.program.is_value(bound)
                    && bound.arguments_mut().iter().all(Expr::is_atom)
                {
                    self.shapes.0.insert(*name, (**bound).clone());
                }
                deep(|| self.expr(body));
            }
            Kind::Case(case) => deep(|| {
                self.expr(&mut case.scrutinee);
                for alt in &mut case.alts {
                    let shape = Kind::Con(alt.con, vars(&alt.fields, expr.site)).at(expr.site);
                    self.shapes.0.insert(case.binder, shape);
                    self.expr(&mut alt.body);
                }
                self.shapes.0.remove(&case.binder);
                case.default.iter_mut().for_each(|default| self.expr(default));
            }),
            _ => {
                expr.for_each_child_mut(|child| self.expr(child));
                self.calls(expr);
            }
        }
    }

    fn calls(&mut self, expr: &mut Expr) {
        while self.call(expr).is_some() {}
        // Only in the last phase, because it hides the call from an outer consumer.
        if self.goal == Goal::Constructors && self.enter_argument(expr).is_some() {
            expr.for_each_leaf_mut(&mut |leaf| self.calls(leaf));
        }
    }

    /// Sends a call to a copy of its function.
    fn call(&mut self, expr: &mut Expr) -> Option<()> {
        let (function, args) = expr.as_call().filter(|(_, args)| !args.is_empty())?;
        let arity = self.optimiser.program.arity(function);
        let goes_on = self.goal >= Goal::Fusion && args.len() == arity;
        let (key, copy) = (arity > 0)
            .then(|| self.on_functions(function, args))?
            .or_else(|| goes_on.then(|| self.on_producer(function, args))?)
            .or_else(|| goes_on.then(|| self.on_constructors(function, args))?)?;
        let mut holes = Vec::new();
        let is_saturated = args.len() >= arity;
        for (pattern, arg) in key.args.iter().zip(expr.arguments_mut()) {
            pattern.extract(arg.take(), &self.shapes, &mut holes);
        }
        if is_saturated && holes.is_empty() {
            holes.push(Kind::Int(0).at(expr.site));
        }
        *expr = call(copy, holes, expr.site);
        self.changes += 1;
        Some(())
    }

    fn key(&self, function: Global, mut args: Vec<Pattern>) -> Key {
        args.resize(args.len().max(self.optimiser.program.arity(function)), Pattern::Hole);
        Key { function, args }
    }

    fn copy_for(&mut self, key: Key, goal: Goal) -> Option<(Key, Global)> {
        if let Some(&copy) = self.optimiser.copies.table.get(&key) {
            self.loops_tied += usize::from(self.under_way.contains(&copy?));
            return Some((key, copy?));
        }
        let mut sources = vec![key.function];
        key.args.iter().for_each(|pattern| pattern.for_each_global(&mut |it| sources.push(it)));
        let parts_of = |it| self.optimiser.copies.parts.get(it).copied().unwrap_or(1);
        let parts = sources.iter().map(parts_of).sum::<usize>().max(parts_of(&key.function) + 1);
        let weight = weight(&self.optimiser.program[key.function].body);
        let heaviest = |&it: &Global| self.optimiser.scaled(goal.heaviest(), it);
        let heaviest = sources.iter().map(heaviest).min().unwrap_or(0);
        if parts > MOST_PARTS || self.under_way.len() == DEEPEST || weight > heaviest.min(self.fuel)
        {
            return None;
        }
        let copy = self.draft(&key, &sources, goal);
        self.optimiser.copies.parts.insert(copy, parts);
        if goal == Goal::Constructors && !key.args.iter().any(Pattern::is_list) {
            self.optimiser.copies.unpacked.insert(copy);
        }
        self.optimiser.copies.table.insert(key.clone(), Some(copy));
        if self.finish(copy, &sources, goal, key.args.iter().any(Pattern::is_list)) {
            return Some((key, copy));
        }
        self.optimiser.copies.table.insert(key, None);
        None
    }

    /// Defines the copy, whose recursive calls still go to the original.
    fn draft(&mut self, key: &Key, sources: &[Global], goal: Goal) -> Global {
        let program = &mut *self.optimiser.program;
        let (params, site) =
            (program[key.function].params.clone(), program[key.function].body.site);
        let mut holes = Vec::new();
        let like = params.iter().copied().chain(std::iter::repeat(program.fresh("arg")));
        let mut args: Vec<_> = key
            .args
            .iter()
            .zip(like)
            .map(|(it, like)| it.build(program, like, site, &mut holes))
            .collect();
        // Without parameters it would be a constant, whose value is kept.
        if holes.is_empty() {
            holes.push(program.fresh("unused"));
        }
        let mut name = program[key.function].name.clone();
        let cons = key.args.iter().filter_map(|it| match it {
            Pattern::Con(con, _) => Some(&program.constructors[*con].name),
            _ => None,
        });
        for part in cons.chain(sources[1..].iter().map(|&it| &program[it].name)) {
            name = format!("{name}@{part}").chars().take(LONGEST_NAME).collect();
        }
        let body = match key.args.iter().position(|it| *it != Pattern::Hole) {
            Some(index) if goal == Goal::Fusion => self.fuse(key.function, args, index),
            _ => {
                let (params, body) = program.unfold(key.function);
                let extra = args.split_off(params.len());
                bind_all(params.into_iter().zip(args), apply(body, extra, site))
            }
        };
        let copy = self.optimiser.program.define(name, holes, body);
        self.optimiser.simplify_definition(copy);
        self.optimiser.float_definition(copy);
        self.optimiser.simplify_definition(copy);
        copy
    }

    /// Specialises the calls within a new copy, and says whether to keep it.
    fn finish(&mut self, copy: Global, sources: &[Global], goal: Goal, unrolls: bool) -> bool {
        let program = &*self.optimiser.program;
        let weight = weight(&program[copy].body);
        self.fuel = self.fuel.saturating_sub(weight + 1);
        let spilt = sources.iter().map(|&it| spill(&program[it])).max().unwrap_or(0);
        if weight > self.optimiser.inliner.allowance.min(goal.heaviest())
            || spill(&program[copy]) > spilt.max(goal.tolerated_spill())
        {
            return false;
        }
        let group = sources.iter().map(|&it| self.profiles[it].group).max().unwrap_or(0);
        let is_recursive = |it: &Global| self.profiles[*it].recursive;
        let (recursive, loops_on) =
            (sources.iter().any(is_recursive), sources[1..].iter().any(is_recursive));
        self.profiles.add(program, &[copy], group, recursive);
        self.optimiser.inliner.allowance -= weight;

        let (changes, loops_tied) = (self.changes, self.loops_tied);
        self.under_way.push(copy);
        self.definition(copy);
        self.under_way.pop();
        let loops = match goal {
            Goal::Functions => true,
            Goal::Constructors if !unrolls => self.loops_tied > loops_tied,
            _ => self.changes > changes,
        };
        let pays = loops || (!loops_on && weight <= PEELED);
        if !pays {
            self.optimiser.inliner.allowance += weight;
        }
        pays
    }
}
