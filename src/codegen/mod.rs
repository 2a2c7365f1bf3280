//! The code generator: from Core to templates. `docs/codegen.md` follows a function through it.
//!
//! [`flatten`] makes a [flow graph](flow), whose [liveness] and [facts] tell [`spill`] what to
//! pack into link nodes. [`select`] then has [`trace`] fill one template after another, betting on
//! the [odds], and [`link`] lays them out.

mod draft;
mod facts;
mod flatten;
mod flow;
mod link;
mod liveness;
mod odds;
mod plan;
mod select;
mod spill;
mod tables;
mod trace;
mod tree;

pub use trace::Effort;

use crate::ir::Program;
use crate::machine::{Config, Image};
use odds::Odds;
use plan::Plan;
use select::{Drafts, Selector};

/// The code does not fit the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// The size of a code memory that would do.
    pub templates: u32,
}

/// How often a template ran, and how often it then went to evaluate a thunk.
#[derive(Clone, Copy, Debug)]
pub struct Runs {
    pub all: u64,
    pub on_thunks: u64,
}

/// A program that is ready to be made into templates, in as many ways as are wanted.
pub struct Generator<'a> {
    program: &'a Program,
    config: Config,
    plan: Plan,
    odds: Odds,
}

impl<'a> Generator<'a> {
    /// With `speculate`, cheap operations run early, if the core is able to.
    pub fn new(program: &'a Program, config: &Config, speculate: bool) -> Self {
        let flow = flatten::flatten(program, speculate && config.speculation);
        let plan = spill::spill(&Plan::new(flow, &program.constructors), config);
        Generator { program, config: *config, odds: Odds::guess(&plan), plan }
    }

    pub fn image(&self, effort: Effort) -> Result<Image, TooLarge> {
        let mut drafts = self.drafts(effort, &self.config);
        drafts.merge(self.program, &self.config);
        self.link(&drafts.place(), &self.config)
    }

    /// Improves on the guessed odds, with what `run` counts at each template of a trial image.
    pub fn profile(&mut self, run: impl FnOnce(&Image) -> Vec<Runs>) {
        let config = Config { templates: Config::MAX_TEMPLATES, ..self.config };
        let drafts = self.drafts(Effort::Wary, &config);
        let placement = drafts.place();
        let Ok(image) = self.link(&placement, &config) else { return };
        for (entry, runs) in placement.memory.iter().zip(run(&image)) {
            for &event in entry.iter().flat_map(|(draft, _)| &draft.events) {
                self.odds.observe(event, runs.all, runs.on_thunks);
            }
        }
    }

    fn drafts(&self, effort: Effort, config: &Config) -> Drafts {
        let Generator { program, plan, odds, .. } = self;
        let effort = &|at| if odds.is_cold(at) { effort.min(Effort::Compact) } else { effort };
        Selector { program, config, plan, odds, effort }.select()
    }

    fn link(&self, placement: &link::Placement, config: &Config) -> Result<Image, TooLarge> {
        let templates = placement.memory.len() as u32;
        if templates > config.templates {
            return Err(TooLarge { templates });
        }
        let names = self.program.constructors.iter().map(|(_, con)| (con.tag, con.name.clone()));
        Ok(Image::new(*config, placement.templates(self.program, config)).with_constructors(names))
    }
}
