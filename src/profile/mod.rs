//! Where the cycles of a run went: by source function, by line and by kind.

mod flame;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::machine::{Image, Place, Template, Transfer};
use crate::sim::{Counts, Simulator};

/// What the core did in a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Activity {
    Jump,
    Call,
    Return,
    #[strum(to_string = "fetch a value")]
    Fetch,
    #[strum(to_string = "enter a thunk")]
    Thunk,
    #[strum(to_string = "stale pointer")]
    Stale,
    #[strum(to_string = "side exit")]
    Exit,
    #[strum(to_string = "operand not ready")]
    Unready,
    #[strum(to_string = "slow operation or device")]
    Wait,
    Collector,
    #[strum(to_string = "external heap")]
    Memory,
    /// Any other stall, and halting.
    Other,
}

/// What some code cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub cycles: u64,
    /// In nodes.
    pub allocated: u64,
    /// Operations that were run early, and gave a value.
    pub speculated: u64,
    /// Operations that were tried early, and had to build their thunk.
    pub deferred: u64,
}

impl Cost {
    fn add(&mut self, counts: &Counts) {
        self.cycles += counts.cycles();
        self.allocated += counts.allocated;
        self.speculated += counts.speculated;
        self.deferred += counts.deferred;
    }
}

/// A top-level function, as it was written. Two files may each have one of the same name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function {
    pub name: Arc<str>,
    pub file: Arc<str>,
}

type Line = (Function, u32);

/// One template may hold parts of several functions. It is charged to the one that it ends in.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Of the whole run, with the cycles that belong to no function.
    pub total: Cost,
    functions: BTreeMap<Function, Cost>,
    cycles: BTreeMap<(Option<Line>, Activity), u64>,
}

impl Profile {
    /// The run so far of a simulator that was made from `image`.
    pub fn new(image: &Image, simulator: &Simulator) -> Profile {
        let mut profile = Profile::default();
        let templates = image.templates().into_iter().zip(image.notes());
        for ((template, note), counts) in templates.zip(simulator.counts()) {
            let Place { function, file, line, .. } = &note.place;
            let function = Function { name: function.clone(), file: file.clone() };
            for (activity, cycles) in activities(&template, counts) {
                profile.charge(Some((function.clone(), *line)), activity, cycles);
            }
            profile.functions.entry(function).or_default().add(counts);
            profile.total.add(counts);
        }
        let stats = simulator.stats();
        let stalled = stats.cycles.saturating_sub(profile.total.cycles + stats.gc_cycles);
        profile.charge(None, Activity::Collector, stats.gc_cycles);
        let frozen = stalled.min(stats.memory_cycles);
        profile.charge(None, Activity::Memory, frozen);
        profile.charge(None, Activity::Other, stalled - frozen);
        profile.total.cycles = stats.cycles;
        profile
    }

    fn charge(&mut self, line: Option<Line>, activity: Activity, cycles: u64) {
        if cycles > 0 {
            *self.cycles.entry((line, activity)).or_default() += cycles;
        }
    }

    /// The functions that ran, wherever they were inlined, most cycles first.
    pub fn by_function(&self) -> Vec<(&Function, Cost)> {
        let all = self.functions.iter().map(|(function, cost)| (function, *cost));
        let mut ran: Vec<_> = all.filter(|(_, cost)| cost.cycles > 0).collect();
        ran.sort_by_key(|(_, cost)| Reverse(cost.cycles));
        ran
    }

    /// Every cycle of the run, commonest kind first.
    pub fn by_activity(&self) -> Vec<(Activity, u64)> {
        let mut totals = BTreeMap::new();
        for ((_, activity), cycles) in &self.cycles {
            *totals.entry(*activity).or_default() += cycles;
        }
        let mut totals: Vec<_> = totals.into_iter().collect();
        totals.sort_by_key(|&(_, cycles)| Reverse(cycles));
        totals
    }
}

fn activities(template: &Template, counts: &Counts) -> [(Activity, u64); 6] {
    let ending = match template.transfer {
        Transfer::Jump(_) | Transfer::Fill { .. } => Activity::Jump,
        Transfer::Call { .. } => Activity::Call,
        Transfer::Eval(_) => Activity::Fetch,
        Transfer::Enter | Transfer::Return(_) => Activity::Return,
        Transfer::Fail(_) | Transfer::Halt => Activity::Other,
    };
    [
        (ending, counts.runs - counts.thunks),
        (Activity::Thunk, counts.thunks),
        (Activity::Stale, counts.stale),
        (Activity::Exit, counts.exits),
        (Activity::Unready, counts.unready),
        (Activity::Wait, counts.waits),
    ]
}
