//! The compiler from end to end: front end, optimiser and code generator.

use std::iter::successors;

use serde_json::json;

use crate::codegen::{Budget, Generator, MOST_LIVE, Runs, TooLarge};
use crate::diagnostic::Diagnostics;
use crate::ir::Program;
use crate::machine::{Config, ConfigError, Image, Place};
pub use crate::opt::Options;
use crate::sim::{Devices, Simulator};
use crate::source::Source;
use crate::{lower, opt};

/// The compiler's stack. Only what is touched takes memory.
const STACK_BYTES: usize = 1 << 30;
/// Code this many times too large goes straight to the least optimisation.
const HOPELESS: u32 = 3;
/// How long each trial run lasts that shows the code generator which branches are likely.
const TRIAL_CYCLES: u64 = 500_000;

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error(transparent)]
    Source(#[from] Diagnostics),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(
        "{file}: the program needs {needed} templates, {} more than the {limit} that the code \
         memory holds; {}",
        needed - limit,
        advice(*needed)
    )]
    TooLarge { file: String, needed: u32, limit: u32 },
    #[error(
        "{file}: the program has {needed} constructor tags, {} more than the {limit} that this \
         size of code memory allows; {}",
        needed - limit,
        advice(*needed)
    )]
    TooManyTags { file: String, needed: u32, limit: u32 },
    #[error(
        "{}:{}:{}: error: the variables and top-level constants that are in use at once here are \
         past the limit of {MOST_LIVE}",
        .0.file, .0.line, .0.column
    )]
    TooManyVariables(Place),
    #[error("there is no stage `{0}`; the stages are {names}", names = stages().join(", "))]
    UnknownStage(String),
    #[error("the stage `{0}` does not run with these options; try -O2")]
    SkippedStage(String),
}

fn advice(needed: u32) -> String {
    match needed.next_power_of_two() {
        enough @ ..=Config::MAX_TEMPLATES => format!("try --templates {enough}"),
        _ => format!("--templates can be at most {}", Config::MAX_TEMPLATES),
    }
}

/// The names that [`stage`] takes, in order.
pub fn stages() -> Vec<&'static str> {
    [&["core"], opt::STAGES, &["optimised", "templates", "json"]].concat()
}

/// Compiles a program for a core. One that does not fit is optimised less before it is refused.
pub fn compile(source: &Source, config: &Config, options: &Options) -> Result<Image, CompileError> {
    build(source, config, options, false)
}

/// As [`compile`], but equal templates stay apart if there is room, so that the notes of each are
/// its own. The run is the same.
pub fn compile_apart(
    source: &Source,
    config: &Config,
    options: &Options,
) -> Result<Image, CompileError> {
    build(source, config, options, true)
}

fn build(
    source: &Source,
    config: &Config,
    options: &Options,
    apart: bool,
) -> Result<Image, CompileError> {
    stacker::grow(STACK_BYTES, || {
        let program = front_end(source, config)?;
        let file = || source.name().to_string();
        let (needed, limit) = (program.constructors.tag_limit(), config.function_tag());
        if needed > limit {
            return Err(CompileError::TooManyTags { file: file(), needed, limit });
        }
        fit(&program, config, options, apart).map_err(|error| match error {
            TooLarge::Templates(needed) => {
                CompileError::TooLarge { file: file(), needed, limit: config.templates }
            }
            TooLarge::Live(place) => CompileError::TooManyVariables(place),
        })
    })
}

/// A program after one of the [`stages`].
pub struct Stage {
    pub text: String,
    /// For the stages that come after code generation.
    pub image: Option<Image>,
}

pub fn stage(
    source: &Source,
    config: &Config,
    options: &Options,
    name: &str,
) -> Result<Stage, CompileError> {
    let show: fn(&Image) -> String = match name {
        "templates" => Image::listing,
        "json" => |image| format!("{:#}\n", to_json(image)),
        _ if !stages().contains(&name) => return Err(CompileError::UnknownStage(name.into())),
        _ => return Ok(Stage { text: core_after(source, config, options, name)?, image: None }),
    };
    let image = compile(source, config, options)?;
    Ok(Stage { text: show(&image), image: Some(image) })
}

fn core_after(
    source: &Source,
    config: &Config,
    options: &Options,
    name: &str,
) -> Result<String, CompileError> {
    stacker::grow(STACK_BYTES, || {
        let mut program = front_end(source, config)?;
        let mut text = None;
        if name != "core" {
            opt::optimise(&mut program, options, config, &mut |pass, show| {
                text = (pass == name).then(show).or(text.take());
            });
        }
        let whole = ["core", "optimised"].contains(&name).then(|| program.to_string());
        whole.or(text).ok_or_else(|| CompileError::SkippedStage(name.into()))
    })
}

fn front_end(source: &Source, config: &Config) -> Result<Program, CompileError> {
    config.check()?;
    Ok(lower::program(source, config)?)
}

/// Optimises as much as leaves the code small enough, and spends the memory that is left on speed.
fn fit(
    program: &Program,
    config: &Config,
    options: &Options,
    apart: bool,
) -> Result<Image, TooLarge> {
    let mut options = *options;
    loop {
        let mut program = program.clone();
        opt::optimise(&mut program, &options, config, &mut |_, _| {});
        let image = Generator::new(&program, config, options.prs).and_then(|mut generator| {
            generator.apart = apart;
            match options.level {
                0 => generator.image(Budget::PLAIN),
                level => generator.fastest((level > 1).then_some(trial_run)),
            }
        });
        let (Err(error), Some(smaller)) = (&image, options.smaller()) else { return image };
        options = match *error {
            TooLarge::Templates(needed) if needed <= HOPELESS * config.templates => smaller,
            _ => successors(Some(smaller), |options| options.smaller()).last().unwrap_or(smaller),
        };
    }
}

/// Devices with no input, whose output goes nowhere.
struct Unplugged;

impl Devices for Unplugged {
    fn load(&mut self, _: i64, _: u64) -> Option<i64> {
        Some(-1)
    }

    fn store(&mut self, _: i64, _: i64, _: u64) -> bool {
        true
    }
}

fn trial_run(image: &Image) -> Vec<Runs> {
    let mut simulator = Simulator::new(image);
    // Steps rather than cycles, so that an external heap's stalls do not shorten the trial.
    (0..TRIAL_CYCLES).for_each(|_| simulator.step(&mut Unplugged));
    simulator.counts().iter().map(|it| Runs { all: it.runs, on_thunks: it.thunks }).collect()
}

fn to_json(image: &Image) -> serde_json::Value {
    let width = crate::machine::Encoding::new(*image.config()).template.width;
    let describe = |(address, template): (usize, _)| {
        let note = &image.notes()[address];
        json!({
            "address": address,
            "label": note.label,
            "place": note.place,
            "text": image.lines(&template),
            "word": image.words()[address].to_hex(width),
        })
    };
    let templates: Vec<_> = image.templates().into_iter().enumerate().map(describe).collect();
    json!({ "config": image.config(), "constructors": image.constructors(), "templates": templates })
}
