//! The code generator: from Core to templates. `docs/codegen.md` follows a function through it.
//!
//! `flatten` makes a flow graph, whose `liveness` and `facts` tell `spill` what to
//! pack into link nodes. `select` then has `trace` fill one template after another, betting on
//! the `odds`, and `link` lays them out.

mod budget;
mod draft;
mod facts;
mod flatten;
mod flow;
mod glossary;
mod link;
mod liveness;
mod odds;
mod plan;
mod select;
mod spill;
mod tables;
mod trace;
mod tree;

use crate::ir::Program;
use crate::machine::{Config, Image};
pub use budget::Budget;
use draft::Draft;
use glossary::Glossary;
use odds::Odds;
use plan::Plan;
use select::Drafts;

/// A program with more steps than this is far too large for any board.
const HUGE: usize = 20_000;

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
    glossary: Glossary,
    /// Whether to keep equal templates apart if there is room, so that each has its own names.
    pub apart: bool,
}

impl<'a> Generator<'a> {
    /// With `speculate`, cheap operations run early, if the core is able to.
    pub fn new(program: &'a Program, config: &Config, speculate: bool) -> Self {
        let (flow, glossary) = flatten::flatten(program, speculate && config.speculation);
        let plan = spill::spill(&Plan::new(flow, &program.constructors), config);
        Generator {
            program,
            config: *config,
            odds: Odds::guess(&plan),
            plan,
            glossary,
            apart: false,
        }
    }

    pub fn image(&self, budget: Budget) -> Result<Image, TooLarge> {
        let mut drafts = self.drafts(budget, &self.config);
        if self.apart
            && let Ok(image) = self.link(&drafts.place(), &self.config)
        {
            return Ok(image);
        }
        drafts.merge(self.program, &self.config);
        self.link(&drafts.place(), &self.config)
    }

    /// Trials and guesses would more than double the size of such a program, and its compile time.
    pub fn is_huge(&self) -> bool {
        self.plan.flow.points.len() > HUGE
    }

    /// Improves on the guessed odds, with what `run` counts at each template of a trial image.
    pub fn profile(&mut self, mut run: impl FnMut(&Image) -> Vec<Runs>) {
        self.trial(Budget::TRIAL, &mut run);
        // The second image is close to the final one, so its counts fit that better.
        self.trial(Budget::LADDER[0], &mut run);
    }

    fn trial(&mut self, budget: Budget, run: impl FnOnce(&Image) -> Vec<Runs>) {
        let config = Config { templates: Config::MAX_TEMPLATES, ..self.config };
        let drafts = self.drafts(budget, &config);
        let placement = drafts.place();
        let Ok(image) = self.link(&placement, &config) else { return };
        for (entry, runs) in placement.memory.iter().zip(run(&image)) {
            if let Some((Draft { start: Some(start), events, .. }, _)) = entry {
                self.odds.observe(*start, events, runs.all, runs.on_thunks);
            }
        }
    }

    fn drafts(&self, budget: Budget, config: &Config) -> Drafts {
        select::select(self.program, config, &self.plan, &self.odds, budget)
    }

    fn link(&self, placement: &link::Placement, config: &Config) -> Result<Image, TooLarge> {
        let templates = placement.memory.len() as u32;
        if templates > config.templates {
            return Err(TooLarge { templates });
        }
        let names = self.program.constructors.iter().map(|(_, con)| (con.tag, con.name.clone()));
        let gloss = |draft: &Draft| self.glossary.names(draft, &self.plan.flow, self.program);
        let mut image = Image::new(*config, placement.templates(self.program, config, gloss));
        image.arities.extend(self.program.constructors.iter().map(|(_, it)| (it.tag, it.arity)));
        Ok(image.with_constructors(names))
    }
}
