//! The process that simulates the RTL.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::symlink;
use std::process::{ChildStdin, Stdio};

use tempfile::TempDir;

use super::record::Format;
use super::{CosimError, Engine, Options};
use crate::machine::{Bits, Config};
use crate::rtl::{core, render, sdram};
use crate::tools::{self, Running, Tool, ToolError};

const LOG: &str = "harness.log";

pub(super) struct Harness {
    // The process is ended first, so that dropping the writer cannot wait for it.
    process: Running,
    records: Option<BufWriter<ChildStdin>>,
    bytes: Vec<u8>,
    folder: TempDir,
}

pub(super) enum Verdict {
    Agreed,
    /// The states are in binary, and `observed` may have unknown bits.
    Differ {
        record: u64,
        expected: String,
        observed: String,
    },
}

impl Harness {
    pub fn start(
        config: &Config,
        format: &Format,
        options: &Options,
        on_build: impl FnOnce(),
    ) -> Result<Harness, CosimError> {
        let mut files = options.rtl.clone().map_or_else(|| core::files(config), Ok)?;
        let mut context = format.context(config);
        let memory = if options.stalls { "redgen_erratic_memory" } else { "redgen_memory_model" };
        context["memory"] = config.external.map(|_| memory).into();
        if !options.stalls {
            files.extend(sdram::model(config)?);
        }
        let mut add = |name: &str| {
            render(&format!("{name}.tera"), &context).map(|text| files.push((name.into(), text)))
        };
        add("redgen_lockstep.v")?;
        if options.stalls && config.external.is_some() {
            add("redgen_erratic_memory.v")?;
        }
        let (folder, mut command) = match options.engine {
            Engine::Verilator => {
                let harness = include_str!("../../testbenches/lockstep.cpp");
                files.push(("lockstep.cpp".into(), harness.into()));
                let mut flags = vec!["--top-module", "redgen_lockstep"];
                flags.extend(options.vcd.as_ref().map(|_| "--trace"));
                let model = tools::verilate(&files, &flags, on_build)?;
                (tools::scratch(&[])?, tools::randomised(model, options.seed))
            }
            Engine::Icarus => {
                add("lockstep_icarus.v")?;
                Tool::Icarus.check()?;
                let folder = tools::scratch(&files)?;
                let mut compile = Tool::Icarus.command()?;
                compile.current_dir(&folder).args(["-g2005", "-o", "model.vvp"]);
                tools::run(compile.args(tools::named(&files, ".v")), |_| ())?;
                let mut command = Tool::Vvp.command()?;
                command.args(["-n", "model.vvp"]).args(options.vcd.as_ref().map(|_| "+waves"));
                (folder, command)
            }
        };
        if let Some(vcd) = &options.vcd {
            // The simulators write to one fixed name, so the user's is never read as anything else.
            let link = |_| symlink(std::path::absolute(vcd)?, folder.path().join("waves.vcd"));
            File::create(vcd)
                .and_then(link)
                .map_err(ToolError::io(format!("write {}", vcd.display())))?;
        }
        let log = File::create(folder.path().join(LOG)).and_then(|log| Ok((log.try_clone()?, log)));
        let (out, err) = log.map_err(ToolError::io("write to a temporary folder"))?;
        command.current_dir(&folder).stdin(Stdio::piped()).stdout(out).stderr(err);
        let mut process = Running::start(&mut command)?;
        let records =
            process.child.stdin.take().map(|pipe| BufWriter::with_capacity(1 << 16, pipe));
        Ok(Harness { process, records, bytes: Vec::new(), folder })
    }

    pub fn send(&mut self, record: &Bits) -> io::Result<()> {
        self.bytes.clear();
        self.bytes.extend(record.0.iter().flat_map(|limb| limb.to_le_bytes()));
        self.records.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&self.bytes)
    }

    /// Ends the stream. Agreement counts only if it covers all `records`.
    pub fn verdict(&mut self, records: u64) -> Result<Verdict, ToolError> {
        self.records = None;
        let ended = self.process.child.wait();
        let log = ended.and_then(|_| fs::read_to_string(self.folder.path().join(LOG)));
        let log = log.map_err(ToolError::io("read the simulator's verdict"))?;
        self.process.finish(&log)?;
        let verdict = log.lines().find_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            ["agreed", count] if count.parse() == Ok(records) => Some(Verdict::Agreed),
            ["differ", record, expected, observed] => Some(Verdict::Differ {
                record: record.parse().ok()?,
                expected: expected.into(),
                observed: observed.into(),
            }),
            _ => None,
        });
        verdict.ok_or_else(|| self.process.failed(log))
    }
}
