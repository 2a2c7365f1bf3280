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

use crate::ir::{Place, Program};
use crate::machine::{Config, Image, Note};
pub use budget::Budget;
use draft::{Draft, Drafts};
use facts::Facts;
use glossary::Glossary;
use link::Placement;
use liveness::Liveness;
pub use liveness::MOST_LIVE;
use odds::Odds;
use plan::Plan;

/// A program with more steps than this is far too large for any board.
const HUGE: usize = 20_000;
/// A trial run of fewer templates than this has too little to show for a second to be made.
const BRIEF: f32 = 1000.0;

/// Why a program has no image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TooLarge {
    /// It needs a code memory of this size.
    Templates(u32),
    /// More than [`MOST_LIVE`] variables are live here.
    Live(Place),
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
    pub fn new(program: &'a Program, config: &Config, speculate: bool) -> Result<Self, TooLarge> {
        let (flow, glossary) = flatten::flatten(program, speculate && config.speculation);
        let liveness = Liveness::of(&flow)
            .map_err(|at| TooLarge::Live(program.places[flow[at].site.0 as usize].clone()))?;
        let facts = Facts::of(&flow, &liveness, &program.constructors);
        let plan = spill::spill(&Plan::new(flow, liveness, facts), config);
        let odds = Odds::guess(&plan);
        Ok(Generator { program, config: *config, plan, odds, glossary, apart: false })
    }

    /// The fastest image that fits. With `trial`, it is [profiled](Self::profile) first.
    pub fn fastest(
        &mut self,
        trial: Option<impl FnMut(&Image) -> Vec<Runs>>,
    ) -> Result<Image, TooLarge> {
        let steps = self.plan.flow.points.len();
        if steps > HUGE {
            return self.image(Budget::SMALLEST);
        }
        // The smallest code has about a template for every two steps. If that is too many, it is
        // made first, so that no trials are spent on a program that cannot fit.
        let may_not_fit = steps / 2 > self.config.templates as usize;
        let smallest = may_not_fit.then(|| self.image(Budget::SMALLEST)).transpose()?;
        if let Some(run) = trial {
            self.profile(run);
        }
        let faster = Budget::LADDER.iter().find_map(|&budget| self.image(budget).ok());
        faster.or(smallest).map_or_else(|| self.image(Budget::SMALLEST), Ok)
    }

    pub fn image(&self, budget: Budget) -> Result<Image, TooLarge> {
        let mut drafts = self.drafts(budget, &self.config);
        if self.apart
            && let Ok(image) = self.link(&drafts.place())
        {
            return Ok(image);
        }
        drafts.merge(self.program, &self.config);
        self.link(&drafts.place())
    }

    /// Improves on the guessed odds, with what `run` counts at each template of a trial image.
    pub fn profile(&mut self, mut run: impl FnMut(&Image) -> Vec<Runs>) {
        self.trial(Budget::TRIAL, &mut run);
        // The second image is close to the final one, so its counts fit that better.
        if self.odds.cycles() >= BRIEF {
            self.trial(Budget::LADDER[0], &mut run);
        }
    }

    fn trial(&mut self, budget: Budget, run: impl FnOnce(&Image) -> Vec<Runs>) {
        let config = Config { templates: Config::MAX_TEMPLATES, ..self.config };
        let drafts = self.drafts(budget, &config);
        let placement = drafts.place();
        if placement.memory.len() > config.templates as usize {
            return;
        }
        let counts = run(&placement.image(&config, |_, _| Note::default()));
        for (entry, runs) in placement.memory.iter().zip(counts) {
            if let Some((Draft { start: Some(start), events, .. }, _)) = entry {
                self.odds.observe(*start, events, runs.all, runs.on_thunks);
            }
        }
    }

    fn drafts(&self, budget: Budget, config: &Config) -> Drafts {
        select::select(self.program, config, &self.plan, &self.odds, budget)
    }

    fn link(&self, placement: &Placement) -> Result<Image, TooLarge> {
        let Generator { program, config, plan, glossary, .. } = self;
        let templates = placement.memory.len() as u32;
        if templates > config.templates {
            return Err(TooLarge::Templates(templates));
        }
        let mut image = placement
            .image(config, |draft, table| glossary.note(draft, table, &plan.flow, program));
        image.arities.extend(program.constructors.iter().map(|(_, con)| (con.tag, con.arity)));
        let names = program.constructors.iter().map(|(_, con)| (con.tag, con.name.clone()));
        Ok(image.with_constructors(names))
    }
}
