//! The optimiser: passes from Core to Core. `docs/optimiser.md` says what each is worth.
//!
//! No pass changes the order of effects, loses sharing, or moves an expression outward.

mod arguments;
mod arity;
mod calls;
mod clones;
mod compare;
mod cost;
mod cps;
mod demand;
mod eager;
mod effects;
mod fields;
mod float;
mod flow;
mod lift;
mod loops;
mod options;
mod prune;
mod selectors;
mod simplify;
mod specialise;
mod strictness;
mod terms;
mod unbox;

pub use options::Options;

use rustc_hash::FxHashSet;

use self::clones::with_clones;
use self::selectors::Selectors;
use self::simplify::Inliner;
use self::specialise::{Copies, Goal};
use crate::ir::{Global, Program};
use crate::machine::Config;

pub(crate) fn knob(name: &str, default: usize) -> usize {
    std::env::var(name).ok().and_then(|it| it.parse().ok()).unwrap_or(default)
}

/// The names that an observer may be given, in the order of the passes.
pub const STAGES: &[&str] = &[
    "lift",
    "simplify",
    "float",
    "arity",
    "arguments",
    "specialise",
    "compare",
"fuse",
    "unbox",
    "patterns",
    "fields",
    "strictness",
    "cps",
    "loops",
    "eager",
];

/// Is shown the name of each pass that has run, and a function that gives the result as text.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &dyn Fn() -> String);

/// The most times that a kind of specialisation is repeated on what the last round exposed.
const ROUNDS: usize = 3;

/// Runs the passes that `options` ask for.
pub fn optimise(program: &mut Program, options: &Options, config: &Config, observer: Observer) {
    if options.level == 0 && !options.strictness && !options.cps {
        return;
    }
    prune::prune(program);
    let growth = options.growth as usize;
    let room = (config.templates as usize * knob("ROOM", 10 * cost::WEIGHT_OF_TEMPLATE) / 10)
        .min(4 * cost::program_weight(program) + 3000);
    let mut optimiser = Optimiser {
        selectors: Selectors::of(program),
        generic: FxHashSet::default(),
        program,
        options,
        config,
        limit: room * growth / 100,
        inliner: Inliner::default(),
        copies: Copies::default(),
        signatures: String::new(),
    };
    for &stage in STAGES.iter().filter(|stage| options.runs(stage)) {
        optimiser.run(stage);
        optimiser.check(stage);
        observer(stage, &|| optimiser.show(stage));
    }
    prune::prune(program);
}

struct Optimiser<'p> {
    program: &'p mut Program,
    options: &'p Options,
    config: &'p Config,
    /// The weight beyond which the program must not grow.
    limit: usize,
    inliner: Inliner,
    selectors: Selectors,
    /// Functions that are not worth any growth.
    generic: FxHashSet<Global>,
    copies: Copies,
    signatures: String,
}

impl Optimiser<'_> {
    fn run(&mut self, stage: &str) {
        match stage {
            "lift" => {
                lift::lift_lambdas(self.program);
                return self.generic = calls::generic_functions(self.program);
            }
            "simplify" => self.simplify(),
            "float" => self.float_inward(),
            "arity" => arity::raise_arities(self.program),
            "arguments" => self.remove_arguments(),
            "specialise" => self.specialise_fully(Goal::Functions),
            "fuse" => self.specialise_fully(Goal::Fusion),
            "compare" => {
with_clones(self.program, |program| compare::specialise_comparisons(program, &self.generic));
}
"unbox" => self.unbox_arguments(),
            "patterns" => self.specialise_fully(Goal::Constructors),
            "fields" => self.unbox_fields(),
            "loops" => {
                self.inline_loops();
                self.remove_arguments();
            }
            "strictness" => {
                self.signatures = strictness::call_by_value(self.program, self.options.cps)
                    .signatures(self.program)
            }
            "cps" => cps::pass_continuations(self.program),
            // The simplifier would take the nested sums apart again.
            "eager" => return eager::be_eager(self.program),
            _ => unreachable!("every stage has a pass"),
        }
        self.check(stage);
        self.simplify();
    }

    fn specialise_fully(&mut self, goal: Goal) {
        for round in 0..ROUNDS {
            if !self.specialise(goal, goal == Goal::Fusion && round == 0) {
                break;
            }
            self.check("a round of specialisation");
            self.simplify();
            self.float_inward();
            arity::raise_arities(self.program);
            self.simplify();
        }
        self.remove_arguments();
    }

    fn unbox_fields(&mut self) {
        for _ in 0..ROUNDS {
            if !with_clones(self.program, |program| fields::unbox_fields(program, self.config)) { break; }
            self.simplify();
        }
    }

    fn remove_arguments(&mut self) {
        arguments::remove_arguments(self.program);
        self.copies.forget();
    }

    /// How much of a pass's usual threshold holds within `global`.
    fn scaled(&self, threshold: usize, global: Global) -> usize {
        if self.generic.contains(&global) {
            0
        } else {
            threshold * self.options.growth as usize / 100
        }
    }

    fn allowance(&self) -> usize {
        self.limit.saturating_sub(cost::program_weight(self.program))
    }

    fn check(&self, pass: &str) {
        if cfg!(debug_assertions)
            && let Err(malformed) = self.program.verify()
        {
            panic!("after {pass}: {malformed}");
        }
    }

    fn show(&self, stage: &str) -> String {
        let mut program = self.program.clone();
        prune::prune(&mut program);
        match stage {
            "strictness" => format!("{}\n{program}", self.signatures),
            "cps" => cps::show(&program),
            _ => program.to_string(),
        }
    }
}
