//! The flags of every command that takes a program.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use redgen::board::{Board, CoreChoices};
use redgen::compile::{CompileError, Options, compile, compile_apart};
use redgen::lower;
use redgen::machine::{Config, Image, Overflow};
use redgen::source::Source;

use super::exit::Usage;
use super::report::Report;

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// The F-lite source file, or - for standard input
    #[arg(value_name = "PROG")]
    pub path: PathBuf,
    /// Stop with a fault after this many cycles
    #[arg(long, value_name = "N")]
    pub max_cycles: Option<u64>,
    /// Write the figures as one JSON object, also after a fault
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// The command's other output, which must not be one of its inputs either.
    #[arg(skip)]
    pub output: Option<PathBuf>,

    /// 0: no optimisation and no speculation; 1: local passes; 2: everything [default: 2, but 0
    /// to view or trace]
    #[arg(short = 'O', value_parser = clap::value_parser!(u8).range(0..=2))]
    #[arg(value_name = "LEVEL", overrides_with = "level", help_heading = "Optimisation")]
    level: Option<u8>,
    /// Speculate primitives whose operands are ready
    #[arg(long, value_name = "SWITCH", value_parser = switch(), help_heading = "Optimisation")]
    prs: Option<bool>,
    /// Evaluate before a call what the callee is sure to need
    #[arg(long, value_name = "SWITCH", value_parser = switch(), help_heading = "Optimisation")]
    strictness: Option<bool>,
    /// Compute a primitive in a strict argument in place of building its thunk
    #[arg(long, value_name = "SWITCH", value_parser = switch(), help_heading = "Optimisation")]
    cps: Option<bool>,
    /// Leave out one pass of the optimiser
    #[arg(long, value_name = "PASS", help_heading = "Optimisation")]
    #[arg(value_parser = PossibleValuesParser::new(Options::OPTIONAL))]
    without: Option<String>,

    /// Use this board's core [default: the core of ulx3s-85f]
    #[arg(long, value_name = "NAME|FILE.toml", help_heading = "Core")]
    pub board: Option<String>,
    /// The width of an integer, from 16 to 64
    #[arg(long, value_name = "BITS", help_heading = "Core")]
    int_width: Option<u32>,
    /// Whether an overflowed value is a fault when it is demanded, or wraps
    #[arg(long, value_name = "RULE", help_heading = "Core")]
    #[arg(value_parser = either(("trap", Overflow::Trap), ("wrap", Overflow::Wrap)))]
    overflow: Option<Overflow>,
    /// The size of the heap
    #[arg(long, value_name = "NODES", help_heading = "Core")]
    heap: Option<u32>,
    /// The size of the stack
    #[arg(long, value_name = "ATOMS", help_heading = "Core")]
    stack: Option<u32>,
    /// The size of the code memory
    #[arg(long, value_name = "N", help_heading = "Core")]
    templates: Option<u32>,
    /// Keep heap and stack in the board's SDRAM: a million nodes on the ULX3S
    #[arg(long, help_heading = "Core")]
    external_heap: bool,
}

fn switch() -> impl TypedValueParser<Value = bool> {
    either(("on", true), ("off", false))
}

fn either<T: Copy + Send + Sync + 'static>(
    first: (&'static str, T),
    second: (&'static str, T),
) -> impl TypedValueParser<Value = T> {
    let choose = move |word: String| if word == first.0 { first.1 } else { second.1 };
    PossibleValuesParser::new([first.0, second.0]).map(choose)
}

impl ProgramArgs {
    /// The board that was named, or the default one.
    pub fn board(&self) -> Result<Board> {
        let board = Board::find(self.board.as_deref().unwrap_or(Board::DEFAULT))?;
        Ok(if self.external_heap { board.with_external_heap()? } else { board })
    }

    fn choices(&self) -> CoreChoices {
        let ProgramArgs { int_width, overflow, heap, stack, templates, .. } = *self;
        CoreChoices { int_width, overflow, heap, stack, templates, speculation: None }
    }

    /// The board's core, as the flags change it.
    pub fn config(&self, board: &Board) -> Result<Config> {
        let config = board.core_with(&self.choices());
        config.check()?;
        config.check_sdram()?;
        Ok(config)
    }

    /// Whether `core` is all that the flags ask for.
    pub fn accepts(&self, core: Config) -> bool {
        self.choices().over(core) == core && (core.external.is_some() || !self.external_heap)
    }

    pub fn options(&self) -> Options {
        let mut options = Options::at_level(self.level.unwrap_or(2));
        options.prs = self.prs.unwrap_or(options.prs);
        options.strictness = self.strictness.unwrap_or(options.strictness);
        options.cps = self.cps.unwrap_or(options.cps);
        options.without =
            Options::OPTIONAL.iter().copied().find(|&pass| self.without.as_deref() == Some(pass));
        options
    }

    pub fn source(&self) -> Result<Source> {
        let source = match self.path.to_str() {
            Some("-") => Source::from_reader("<stdin>", io::stdin())?,
            _ => Source::from_path(&self.path)?,
        };
        self.keep(|| {
            let modules = lower::sources(&source).into_iter().map(|it| PathBuf::from(&**it.name()));
            modules.chain(self.board.iter().map(PathBuf::from)).chain([self.path.clone()]).collect()
        })?;
        Ok(source)
    }

    /// The program, compiled for the board's core as the flags change it.
    pub fn image(&self, board: &Board) -> Result<Image> {
        let config = self.core_for_program(board)?;
        Ok(compile(&self.source()?, &config, &self.options())?)
    }

    /// The same for a run that is shown step by step, which by default is not optimised. The code
    /// is then larger, and gets the memory that it needs unless some core was asked for.
    pub fn image_to_watch(&mut self, board: &Board) -> Result<(Source, Image)> {
        self.level.get_or_insert(0);
        let (config, source) = (self.core_for_program(board)?, self.source()?);
        let may_grow = self.board.is_none() && self.templates.is_none() && !self.external_heap;
        let image = match compile_apart(&source, &config, &self.options()) {
            Err(CompileError::TooLarge { needed, .. }) if may_grow => {
                let templates = needed.next_power_of_two().min(Config::MAX_TEMPLATES);
                compile_apart(&source, &Config { templates, ..config }, &self.options())
            }
            image => image,
        };
        Ok((source, image?))
    }

    fn core_for_program(&self, board: &Board) -> Result<Config> {
        let mut config = self.config(board)?;
        // `--prs off` also shrinks a core that is being made. `load` and `compile` leave it alone.
        config.speculation &= self.prs != Some(false);
        Ok(config)
    }

    /// Refuses an output that is one of `inputs`, which are listed only if an output exists.
    pub fn keep(&self, inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<()> {
        let real = |path: &PathBuf| path.canonicalize().ok().filter(|path| path.is_file());
        let outputs: Vec<_> = self.report.iter().chain(&self.output).filter_map(real).collect();
        let inputs = if outputs.is_empty() { Vec::new() } else { inputs() };
        match inputs.iter().find(|input| real(input).is_some_and(|it| outputs.contains(&it))) {
            Some(input) => {
                bail!(Usage(format!("the output would overwrite an input, {}", input.display())))
            }
            None => Ok(()),
        }
    }

    pub fn report(&self, report: &Report) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        super::console::write(Some(path), &(serde_json::to_string_pretty(report)? + "\n"))
    }
}
