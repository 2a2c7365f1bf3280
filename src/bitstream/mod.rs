//! Takes a design on disk through its board's flow: synthesis, place and route, and packing.

mod place;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::board::{Board, BoardError, Family, Flow, Step};
use crate::staged;
use crate::tools::{self, Tool, ToolError};

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(
        "the design does not fit: it needs {needed} {what} and the device has {present}; a smaller --heap, --stack, --templates or --int-width would help"
    )]
    TooBig { what: &'static str, needed: u32, present: u32 },
    #[error(
        "timing is not met: the design runs at up to {fmax_mhz:.2} MHz and its clock is {clock_mhz:.2} MHz; try another --seed, or a lower --clock"
    )]
    TooSlow { fmax_mhz: f64, clock_mhz: f64 },
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// What is known of a build so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// What the bitstream runs at.
    pub clock_mhz: f64,
    /// After routing. `None` where the open tools do not time every path.
    pub fmax_mhz: Option<f64>,
    pub luts: Option<u32>,
    pub block_rams: Option<u32>,
    pub bitstream: Option<PathBuf>,
}

/// Is told each tool as it starts, with an empty line, and then each line that it prints.
pub type Progress<'a> = &'a mut dyn FnMut(Tool, &str);

pub struct Build<'a> {
    folder: &'a Path,
    board: &'a Board,
    flow: Flow,
    seed: u32,
    pub figures: Figures,
}

impl<'a> Build<'a> {
    /// `folder` holds a design for `board`. Results and logs go in its `build` folder.
    pub fn new(folder: &'a Path, board: &'a Board, seed: u32) -> Result<Build<'a>, BoardError> {
        let figures = Figures { clock_mhz: board.clock()?.mhz, ..Figures::default() };
        Ok(Build { folder, board, flow: board.flow(seed)?, seed, figures })
    }

    /// Runs Yosys, and checks that the design fits.
    pub fn synthesise(&mut self, progress: Progress) -> Result<(), BuildError> {
        #[derive(Deserialize)]
        struct Statistics {
            design: Cells,
        }
        #[derive(Deserialize)]
        struct Cells {
            num_cells_by_type: BTreeMap<String, u32>,
        }

        Tool::Yosys.check()?;
        // A bitstream from an earlier design must not pass for this one's.
        let _ = fs::remove_file(self.folder.join(self.flow.bitstream));
        self.run(&self.flow.synthesis, &[], progress)?;
        let cells = self.read::<Statistics>(Flow::CELLS)?.design.num_cells_by_type;
        let total = |weight: fn(&str) -> f64| {
            cells.iter().map(|(cell, &count)| weight(cell) * count as f64).sum::<f64>().ceil()
                as u32
        };
        let (luts, block_rams) = (total(luts_in), total(block_rams_in));
        (self.figures.luts, self.figures.block_rams) = (Some(luts), Some(block_rams));
        let device = &self.board.device;
        let needs = [("block RAMs", block_rams, device.block_rams), ("LUTs", luts, device.luts)];
        match needs.into_iter().find(|(_, needed, present)| needed > present) {
            Some((what, needed, present)) => Err(BuildError::TooBig { what, needed, present }),
            None => Ok(()),
        }
    }

    /// Runs the whole flow. There is a bitstream only if timing is met.
    pub fn complete(&mut self, progress: Progress) -> Result<(), BuildError> {
        // Better to hear of a missing tool now than after synthesis.
        for step in self.flow.packing.iter().chain([&self.flow.routing]) {
            step.tool.check()?;
        }
        self.synthesise(progress)?;
        if let Some(placing) = &self.flow.placing {
            self.run(placing, &[], progress)?;
            progress(placing.tool, "redgen is improving the placement");
            anneal(&self.folder.join(Flow::PLACED), &self.folder.join(Flow::ANNEALED), self.seed)?;
        }
        if let Some(packing) = self.flow.packing.clone() {
            // Timing is judged here, where the figures can be reported whatever they are.
            self.run(&self.flow.routing, &["--timing-allow-fail"], progress)?;
            self.judge()?;
            self.run(&packing, &[], progress)?;
        } else {
            self.run(&self.flow.routing, &[], progress)?;
        }
        self.figures.bitstream = Some(self.folder.join(self.flow.bitstream));
        Ok(())
    }

    fn judge(&mut self) -> Result<(), BuildError> {
        #[derive(Deserialize)]
        struct Routed {
            fmax: BTreeMap<String, Timing>,
            utilization: BTreeMap<String, Use>,
        }
        #[derive(Deserialize)]
        struct Timing {
            achieved: f64,
        }
        #[derive(Deserialize)]
        struct Use {
            used: u32,
        }

        let routed: Routed = self.read(Flow::ROUTED)?;
        let placed = ["TRELLIS_COMB", "LUT4"].iter().find_map(|cell| routed.utilization.get(*cell));
        self.figures.luts = placed.map(|luts| luts.used).or(self.figures.luts);
        let Some(fmax_mhz) = routed.fmax.values().map(|it| it.achieved).min_by(f64::total_cmp)
        else {
            let (program, log) = (self.flow.routing.tool.to_string(), "it timed no clock".into());
            return Err(ToolError::Failed { program, log }.into());
        };
        // nextpnr's figure for Gowin leaves out block RAM, so it can only condemn a design.
        self.figures.fmax_mhz = (self.board.device.family != Family::Gowin).then_some(fmax_mhz);
        let clock_mhz = self.figures.clock_mhz;
        if fmax_mhz < clock_mhz { Err(BuildError::TooSlow { fmax_mhz, clock_mhz }) } else { Ok(()) }
    }

    fn run(&self, step: &Step, more: &[&str], progress: Progress) -> Result<(), ToolError> {
        let build = self.folder.join("build");
        let places = self.flow.placing.as_ref() == Some(step);
        let path = build.join(format!("{}{}.log", step.tool, if places { "-placing" } else { "" }));
        let log = fs::create_dir_all(&build).and_then(|()| File::create(&path));
        let mut log = log.map_err(ToolError::io(format!("write {}", path.display())))?;
        let mut command = step.tool.command()?;
        progress(step.tool, "");
        tools::run(command.current_dir(self.folder).args(&step.args).args(more), |line| {
            // A full disk is for the tool to report, when it writes its results.
            let _ = log.write_all(format!("{line}\n").as_bytes());
            progress(step.tool, line);
        })
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<T, ToolError> {
        let path = self.folder.join(name);
        let parsed = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        parsed.map_err(ToolError::io(format!("read {}", path.display())))
    }
}

/// Improves the placement in one of nextpnr's files, and writes it to another.
pub fn anneal(placed: &Path, annealed: &Path, seed: u32) -> Result<(), ToolError> {
    let failed = |action, path: &Path| ToolError::io(format!("{action} {}", path.display()));
    let better = fs::read_to_string(placed)
        .and_then(|text| place::improve(&text, seed.into()).map_err(std::io::Error::other))
        .map_err(failed("read", placed))?;
    staged::write(annealed, better.as_bytes()).map_err(failed("write", annealed))
}

/// The LUTs in one of Yosys's cells, counting those that serve as adders or memory.
fn luts_in(cell: &str) -> f64 {
    match cell {
        "CCU2C" | "RAM64X1D" => 2.0,
        "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM16SDP4" => 4.0,
        "TRELLIS_DPR16X4" => 6.0,
        "$lut" | "ALU" => 1.0,
        _ if cell.starts_with("LUT") => 1.0,
        _ => 0.0,
    }
}

fn block_rams_in(cell: &str) -> f64 {
    match cell {
        "DP16KD" | "PDPW16KD" | "RAMB36E1" | "$__M9K_" | "$__M9K_WIDE_" => 1.0,
        "DPB" | "DPX9B" | "SDPB" | "SDPX9B" | "SP" | "SPX9" | "pROM" | "pROMX9" => 1.0,
        "RAMB18E1" => 0.5,
        _ => 0.0,
    }
}
