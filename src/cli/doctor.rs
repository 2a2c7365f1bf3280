//! `redgen doctor`

use anyhow::Result;
use redgen::tools::{Tool, ToolError};
use strum::VariantArray;

use super::console;

pub fn main() -> Result<()> {
    let spinner = console::spinner();
    let mut rows =
        vec![["TOOL", "STATE", "NEEDED FOR", "WHERE, OR HOW TO GET IT"].map(String::from)];
    for &tool in Tool::VARIANTS {
        console::spin(&spinner, format!("Asking {tool}; a YoWASP tool is slow the first time"));
        let facts = tool.facts();
        let (state, advice) = match tool.check() {
            Ok(version) => {
                let state = format!("found {}", version.unwrap_or_default());
                (state, tool.find()?.display().to_string())
            }
            Err(ToolError::Missing(_)) => ("missing".into(), facts.install.into()),
            Err(error @ ToolError::Misnamed { .. }) => ("missing".into(), error.to_string()),
            Err(ToolError::TooOld { found, least, .. }) => {
                (format!("too old: {found} < {least}"), facts.install.into())
            }
            Err(_) => ("does not run".into(), facts.install.into()),
        };
        rows.push([tool.name().into(), state, facts.purpose.into(), advice]);
    }
    drop(spinner);
    console::print(console::table(&rows))
}
