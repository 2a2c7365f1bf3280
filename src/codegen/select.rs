//! Drafts every template that a run can reach, the busiest first.

use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::budget::{Budget, Effort};
use super::draft::{Draft, Drafts, Ref, Table};
use super::flow::{At, Flow, Role, Step};
use super::odds::Odds;
use super::plan::Plan;
use super::tables::{self, Context, Start};
use super::trace::{Filled, Given, Tracer};
use crate::ir::{self, Con, Program, Site};
use crate::machine::{Config, Continuation, Expect, FaultKind, Source, Template, Transfer, VALUE};

pub fn select(
    program: &Program,
    config: &Config,
    plan: &Plan,
    odds: &Odds,
    budget: Budget,
) -> Drafts {
    let boot = plan.flow.points.len() as u32;
    let mut selector = Selector {
        program,
        config,
        plan,
        odds,
        budget,
        done: Drafts { boot, ..Drafts::default() },
        wanted: BinaryHeap::new(),
        shared: FxHashMap::default(),
        contexts: FxHashMap::default(),
        label: boot,
    };
    selector.boot();
    while let Some((visits, wanted)) = selector.wanted.pop() {
        selector.draft(wanted, visits as f32);
    }
    selector.done
}

struct Selector<'a> {
    program: &'a Program,
    config: &'a Config,
    plan: &'a Plan,
    odds: &'a Odds,
    budget: Budget,
    done: Drafts,
    /// What has been referred to, and how often the trial run would have got there.
    wanted: BinaryHeap<(u32, Ref)>,
    /// The labels of the contexts that have code of their own, in both directions.
    shared: FxHashMap<Context, u32>,
    contexts: FxHashMap<u32, Context>,
    /// The last label that is not a point's.
    label: u32,
}

/// A place where templates start.
struct Entry<'a> {
    start: Start,
    context: &'a Context,
    effort: Effort,
    visits: f32,
    name: String,
}

impl Selector<'_> {
    fn boot(&mut self) {
        let root = self.plan.flow[Flow::ROOT].entry;
        let (boot, site) = (self.done.boot, self.plan.flow[root].site);
        // The value of the program stays in its register, which is the core's result.
        let mut halt = bare(Transfer::Halt, "halt".into(), site);
        halt.template.registers[VALUE] = Source::Register(VALUE as u8);
        let halt = self.add(halt);
        self.done.tables.insert(boot, Table { entries: vec![halt], site });
        let then = Continuation { table: boot, ..Continuation::default() };
        let call = Transfer::Call { to: root.0, then, saved: 0, boxed: false };
        self.done.drafts.insert(boot, bare(call, "boot".into(), site));
        self.wanted.push((0, Ref::Code(root.0)));
    }

    fn draft(&mut self, wanted: Ref, visits: f32) {
        match wanted {
            Ref::Code(label) if !self.done.drafts.contains_key(&label) => {
                let context = self.contexts.get(&label).cloned().unwrap_or_default();
                let draft =
                    self.start(Start::At(context.running.unwrap_or(At(label))), &context, visits);
                self.done.drafts.insert(label, draft);
            }
            Ref::Table(id) if !self.done.tables.contains_key(&id) => {
                let shared = self.contexts.get(&id).cloned();
                let context = shared.unwrap_or_else(|| Context::of(self.plan, At(id)));
                let table = self.table(&context, visits);
                self.done.tables.insert(id, table);
            }
            _ => {}
        }
    }

    fn table(&mut self, context: &Context, visits: f32) -> Table {
        let (plan, at) = (self.plan, context.last());
        let point = &plan.flow[at];
        let constructors = &self.program.constructors;
        let way = |way| Some(Start::Way(at, way));
        let starts = match (&point.step, point.step.cases()) {
            (Step::Entries(entries), _) => (0..entries.len()).map(way).collect(),
            (_, Some(cases)) if cases.tested => vec![Some(Start::Tests(at))],
            (_, Some(cases)) => match tables::continuation(plan, constructors, at) {
                Continuation { expect: Expect::Any, .. } => vec![way(0)],
                then => {
                    let ways = tables::entries(cases, then, constructors);
                    ways.into_iter().map(|it| way(it?)).collect()
                }
            },
            _ => vec![way(0)],
        };
        let mut labels = BTreeMap::new();
        let entry = |start: Option<Start>| {
            *labels.entry(start).or_insert_with(|| {
                let draft = match start {
                    Some(start) => self.start(start, context, visits),
                    None => {
                        let name = format!("{}/unmatched", plan.flow[point.block].name);
                        bare(Transfer::Fail(FaultKind::FailedMatch), name, point.site)
                    }
                };
                self.add(draft)
            })
        };
        Table { entries: starts.into_iter().map(entry).collect(), site: point.site }
    }

    /// Drafts the template for `start`, with the effort that it deserves.
    fn start(&mut self, start: Start, context: &Context, visits: f32) -> Box<Draft> {
        let (first, visits) = match start {
            Start::Way(at, way) => {
                let first = self.plan.flow[at].step.edges()[way].to;
                match context.steps.len() {
                    // A shared frame's table gets only its own part of the step's visits.
                    2.. => (first, visits * self.odds.way(at, way)),
                    _ => (first, self.odds.visits(first)),
                }
            }
            Start::At(at) | Start::Tests(at) => (at, visits),
        };
        let effort = match self.odds.visits(first) {
            _ if self.odds.is_cold(first) => self.budget.idle.min(Effort::Compact),
            visits if visits > self.budget.busy_share * self.odds.cycles() => self.budget.busy,
            _ => self.budget.idle,
        };
        let entry = Entry { start, context, effort, visits, name: self.name(start) };
        let mut draft = self.guess(&entry, &Given::default());
        // A black hole is reported at the code of its thunk.
        if let Start::At(at) = start
            && context.steps.is_empty()
            && self.role_entered(at) == Some(Role::Thunk)
            && !matches!(draft.template.transfer, Transfer::Fail(_))
        {
            draft.site = self.plan.flow[at].site;
        }
        draft
    }

    /// Drafts the likeliest template for what is `given`, and those that may run in its place.
    fn guess(&mut self, entry: &Entry, given: &Given) -> Box<Draft> {
        let Selector { program, config, plan, odds, .. } = *self;
        let Entry { start, context, effort, visits, .. } = *entry;
        let least = self.budget.inline * odds.cycles();
        let deserves = &|context: &Context, chance: f32| {
            self.shared.contains_key(context) || visits * chance * given.chance_to_run > least
        };
        let tracer =
            Tracer { program, config, plan, odds, effort, start, given, context, deserves };
        let Filled { mut draft, exits, context } = tracer.fill();
        if let Some((context, chance)) = context {
            let label = self.share(context, visits * chance * given.chance_to_run);
            match &mut draft.template.transfer {
                Transfer::Call { then, .. } | Transfer::Eval(then) => then.table = label,
                jump => *jump = Transfer::Jump(label),
            }
        }
        let mut exit = |given: Option<Box<Given>>, suffix| {
            let mut draft = ir::deep(|| Some(self.guess(entry, &*given?)))?;
            draft.name += suffix;
            Some(self.add(draft))
        };
        draft.template.unready = exit(exits.unready, "/unready");
        // The machine fetches `otherwise` ahead, so an exit that is the only one had best be that too.
        let otherwise = exit(exits.otherwise, "/else").or(draft.template.unready);
        draft.template.otherwise = otherwise.unwrap_or_default();
        draft.name = entry.name.clone();
        draft.for_each_reference(config, |wanted @ (Ref::Code(id) | Ref::Table(id))| {
            if id < self.done.boot {
                self.wanted.push((odds.visits(At(id)) as u32, wanted));
            }
        });
        draft
    }

    /// The label of the code for a context.
    fn share(&mut self, context: Context, visits: f32) -> u32 {
        let id = *self.shared.entry(context.clone()).or_insert_with(|| {
            self.label += 1;
            self.label
        });
        let wanted = if context.running.is_some() { Ref::Code(id) } else { Ref::Table(id) };
        self.wanted.push((visits as u32, wanted));
        self.contexts.insert(id, context);
        id
    }

    /// Gives a draft a new label.
    fn add(&mut self, draft: Box<Draft>) -> u32 {
        self.label += 1;
        self.done.drafts.insert(self.label, draft);
        self.label
    }

    /// The role of the block that begins at `at`, if one does.
    fn role_entered(&self, at: At) -> Option<Role> {
        let block = &self.plan.flow[self.plan.flow[at].block];
        (block.entry == at).then_some(block.role)
    }

    /// What listings call the templates that begin at `start`.
    fn name(&self, start: Start) -> String {
        let at = start.at();
        let point = &self.plan.flow[at];
        let name = &self.plan.flow[point.block].name;
        let part = match (start, &point.step) {
            (Start::At(_), _) => match self.role_entered(at) {
                Some(Role::Function) => return name.to_string(),
                Some(Role::Thunk) => "thunk",
                _ => "more",
            },
            (Start::Way(_, way), Step::Entries(_)) => &format!("apply{}", way + 1),
            (Start::Way(_, way), Step::Eval(cases) | Step::Call { cases, .. }) => {
                match cases.alts.get(way).map(|alt| alt.con) {
                    Some(Con::LINK) => "unpack",
                    Some(con) => &self.program.constructors[con].name,
                    None if cases.alts.is_empty() => "value",
                    None => "default",
                }
            }
            (Start::Way(..), _) => "more",
            (Start::Tests(_), _) => "value",
        };
        format!("{name}/{part}")
    }
}

fn bare(transfer: Transfer, name: String, site: Site) -> Box<Draft> {
    let template = Template { transfer, ..Template::default() };
    Box::new(Draft { template, name, site, ..Draft::default() })
}
