//! Drafts every template that a run can reach.

use std::collections::BTreeMap;

use super::draft::{Draft, Ref};
use super::flow::{At, Flow, Role, Step};
use super::odds::Odds;
use super::plan::Plan;
use super::tables;
use super::trace::{Effort, Given, Start, Tracer};
use crate::ir::{self, Con, Program, Site};
use crate::machine::{Config, Continuation, Expect, FaultKind, Template, Transfer};

/// The labels of the templates that sit side by side, from an address that their count allows.
#[derive(Clone, Debug)]
pub struct Table {
    pub entries: Vec<u32>,
    pub site: Site,
}

pub struct Drafts {
    pub drafts: BTreeMap<u32, Draft>,
    pub tables: BTreeMap<u32, Table>,
    pub boot: u32,
}

pub struct Selector<'a> {
    pub program: &'a Program,
    pub config: &'a Config,
    pub plan: &'a Plan,
    pub odds: &'a Odds,
    pub effort: &'a dyn Fn(At) -> Effort,
}

struct Progress {
    done: Drafts,
    wanted: Vec<Ref>,
    /// The last label that is not a point's.
    label: u32,
}

impl Selector<'_> {
    pub fn select(&self) -> Drafts {
        let root = self.plan.flow[Flow::ROOT].entry;
        let site = self.plan.flow[root].site;
        let boot = self.plan.flow.points.len() as u32;
        let done = Drafts { drafts: BTreeMap::new(), tables: BTreeMap::new(), boot };
        let mut progress = Progress { done, wanted: vec![Ref::Code(root.0)], label: boot };
        let halt = progress.add(bare(Transfer::Halt, "halt".into(), site));
        progress.done.tables.insert(boot, Table { entries: vec![halt], site });
        let then = Continuation { table: boot, ..Continuation::default() };
        let call = Transfer::Call { to: root.0, then, saved: 0, boxed: false };
        progress.done.drafts.insert(boot, bare(call, "boot".into(), site));

        while let Some(wanted) = progress.wanted.pop() {
            match wanted {
                Ref::Code(label) if !progress.done.drafts.contains_key(&label) => {
                    let draft = self.start(&mut progress, Start::At(At(label)));
                    progress.done.drafts.insert(label, draft);
                }
                Ref::Table(at) if !progress.done.tables.contains_key(&at) => {
                    let entries = self.table(&mut progress, At(at));
                    progress
                        .done
                        .tables
                        .insert(at, Table { entries, site: self.plan.flow[At(at)].site });
                }
                _ => {}
            }
        }
        progress.done
    }

    fn table(&self, progress: &mut Progress, at: At) -> Vec<u32> {
        let point = &self.plan.flow[at];
        let constructors = &self.program.constructors;
        let way = |way| Some(Start::Way(at, way));
        let starts = match (&point.step, point.step.cases()) {
            (Step::Entries(entries), _) => (0..entries.len()).map(way).collect(),
            (_, Some(cases)) if cases.tested => vec![Some(Start::Tests(at))],
            (_, Some(cases)) => match tables::continuation(self.plan, constructors, at) {
                Continuation { expect: Expect::Any, .. } => vec![way(0)],
                then => tables::entries(cases, then, constructors)
                    .into_iter()
                    .map(|it| way(it?))
                    .collect(),
            },
            _ => vec![way(0)],
        };
        let mut labels = BTreeMap::new();
        let entry = |start: Option<Start>| {
            *labels.entry(start).or_insert_with(|| {
                let label = format!("{}/unmatched", self.plan.flow[point.block].name);
                let draft = match start {
                    Some(start) => self.start(progress, start),
                    None => bare(Transfer::Fail(FaultKind::FailedMatch), label, point.site),
                };
                progress.add(draft)
            })
        };
        starts.into_iter().map(entry).collect()
    }

    fn start(&self, progress: &mut Progress, start: Start) -> Draft {
        let mut draft = self.guess(progress, start, &Given::default(), &self.label(start));
        // A black hole is reported at the code of its thunk.
        if let Start::At(at) = start
            && self.role_entered(at) == Some(Role::Thunk)
            && !matches!(draft.template.transfer, Transfer::Fail(_))
        {
            draft.site = self.plan.flow[at].site;
        }
        draft
    }

    /// Drafts the likeliest template for what is `given`, and those that may run in its place.
    fn guess(&self, progress: &mut Progress, start: Start, given: &Given, label: &str) -> Draft {
        let Selector { program, config, plan, odds, .. } = *self;
        let first = match start {
            Start::Way(at, way) => plan.flow[at].step.edges()[way].to,
            Start::At(at) | Start::Tests(at) => at,
        };
        let tracer = Tracer { program, config, plan, odds, effort: (self.effort)(first), given };
        let (mut draft, exits) = tracer.fill(start);
        let mut exit = |given: Option<Given>, name| {
            let mut draft = ir::deep(|| Some(self.guess(progress, start, &given?, label)))?;
            draft.label += name;
            Some(progress.add(draft))
        };
        draft.template.otherwise = exit(exits.otherwise, "/else").unwrap_or_default();
        draft.template.unready = exit(exits.unready, "/unready");
        draft.label = label.into();
        progress.wanted.extend(draft.references(config));
        draft
    }

    fn role_entered(&self, at: At) -> Option<Role> {
        let block = &self.plan.flow[self.plan.flow[at].block];
        (block.entry == at).then_some(block.role)
    }

    fn label(&self, start: Start) -> String {
        let (Start::At(at) | Start::Way(at, _) | Start::Tests(at)) = start;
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

impl Progress {
    fn add(&mut self, draft: Draft) -> u32 {
        self.label += 1;
        self.done.drafts.insert(self.label, draft);
        self.label
    }
}

fn bare(transfer: Transfer, label: String, site: Site) -> Draft {
    Draft {
        template: Template { transfer, ..Template::default() },
        label,
        site,
        ..Draft::default()
    }
}
