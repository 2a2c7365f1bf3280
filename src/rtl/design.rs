//! A self-contained design: one program's core, with all that is needed to test and build it.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde_json::{Value, json};

use super::render::{fill, merge};
use super::{Expected, Files, RenderError, core, render, sdram, system};
use crate::board::{Board, BoardError, Flow, Step};
use crate::machine::{Config, Encoding, Image};

/// What the name of every module and source file starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prefix(String);

impl Default for Prefix {
    fn default() -> Self {
        Prefix("redgen".into())
    }
}

impl FromStr for Prefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Prefix, Self::Err> {
        let word = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match word && text.len() <= 32 {
            true => Ok(Prefix(text.trim_end_matches('_').into())),
            false => Err("a prefix is a letter, then at most 31 letters, digits and underscores"),
        }
    }
}

impl Prefix {
    fn apply(&self, text: &str) -> String {
        text.replace("redgen_", &format!("{}_", self.0))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DesignError {
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// The files of a design, by name. The same inputs always give the same bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    pub files: BTreeMap<String, String>,
}

impl Design {
    /// The core with `image` in its code memory, a testbench that holds it to `expected`, and for
    /// a board the top level, the loader, the constraints and the build script.
    pub fn new(
        image: &Image,
        expected: &Expected,
        board: Option<&Board>,
        prefix: &Prefix,
    ) -> Result<Design, DesignError> {
        let config = image.config();
        let mut context = core::ports(config);
        let mut files = component(config)?;
        let component = names(&files);
        let mut scripts = Vec::new();
        if let Some(board) = board {
            board.check_fit(config)?;
            merge(&mut context, system::context(config, board)?);
            files.extend(system::files(config, board, &context)?);
            let flow = board.flow(1)?;
            scripts = [flow.files, &["synth.ys"]].concat();
            let steps = [
                Some(&flow.synthesis),
                flow.placing.as_ref(),
                Some(&flow.routing),
                flow.packing.as_ref(),
            ];
            let steps: Vec<_> = steps.into_iter().flatten().map(recipe).collect();
            merge(&mut context, json!({ "steps": steps, "bitstream": flow.bitstream }));
            merge(&mut context, json!({ "placed": Flow::PLACED, "annealed": Flow::ANNEALED }));
        }
        let model = sdram::model(config)?;
        let lists = json!({
            "model": names(&model),
            "component": component,
            "sources": names(&files),
            "expected": expected,
        });
        merge(&mut context, lists);
        files.extend(model);
        for name in scripts {
            files.push(fill("flow", name, &context)?);
        }
        files.push(fill("design", "Makefile", &context)?);
        files.push(fill("design", "redgen_component.core", &context)?);
        files.push(("redgen_tb.v".into(), render("redgen_tb.v.tera", &context)?));
        files.push(("redgen_code.hex".into(), code(image)));
        files.push(("redgen_accesses.hex".into(), expected.accesses(config)));
        files.push((".gitignore".into(), "/build\n".into()));
        let rename = |(name, text): &(String, String)| (prefix.apply(name), prefix.apply(text));
        Ok(Design { files: files.iter().map(rename).collect() })
    }
}

/// The core and its wrapper.
fn component(config: &Config) -> Result<Files, RenderError> {
    let mut files = core::files(config)?;
    files.push(fill("design", "redgen_component.v", &core::ports(config))?);
    Ok(files)
}

fn names(files: &Files) -> Vec<String> {
    files.iter().map(|(name, _)| name.clone()).collect()
}

/// The code memory's first contents, as `$readmemh` reads them.
fn code(image: &Image) -> String {
    let width = Encoding::new(*image.config()).template.width;
    // With an address, a simulator does not warn that the file is shorter than the memory.
    image.words().iter().fold("@0\n".into(), |text, word| text + &word.to_hex(width) + "\n")
}

/// A step as a Makefile needs it. Of the characters that a board file allows, only a space needs
/// quotes.
fn recipe(step: &Step) -> Value {
    let quote = |arg: &String| if arg.contains(' ') { format!("'{arg}'") } else { arg.clone() };
    json!({
        "variable": step.tool.variable(),
        "programs": step.tool.facts().programs,
        "args": step.args.iter().map(quote).collect::<Vec<_>>(),
    })
}
