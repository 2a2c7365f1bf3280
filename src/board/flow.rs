//! Each family's way from Verilog to a bitstream. `redgen build` and the generated Makefile both
//! follow it. Paths are relative to the design's folder, which is all that YoWASP tools can see.

use super::{Device, Family, Name};
use crate::tools::Tool;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub tool: Tool,
    pub args: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Flow {
    /// Yosys. For a vendor's flow it is only a check that the design maps and fits.
    pub synthesis: Step,
    /// A first placement, where redgen has an annealer to improve it before it is routed.
    pub placing: Option<Step>,
    pub routing: Step,
    /// `None` for a vendor's flow, which goes from Verilog to bitstream in one step.
    pub packing: Option<Step>,
    pub bitstream: &'static str,
    /// The constraints and project files that the steps read.
    pub files: &'static [&'static str],
}

impl Flow {
    /// Where Yosys counts the cells.
    pub const CELLS: &str = "build/cells.json";
    /// Where nextpnr reports resources and timing.
    pub const ROUTED: &str = "build/routed.json";

    /// What the annealer reads, and what it writes.
    pub const PLACED: &str = "build/placed.json";
    pub const ANNEALED: &str = "build/annealed.json";

    pub(super) fn new(device: &Device, mhz: f64, seed: u32) -> Result<Flow, String> {
        let missing = |key| format!("[device] needs `{key}` for the {} family", device.family);
        let need = |key, name: &Option<Name>| name.as_deref().map(String::from).ok_or(missing(key));
        let synthesis = step(Tool::Yosys, &["-s", "synth.ys"]);
        let seed = seed.to_string();
        let nextpnr = |tool, args: &[&[&str]]| {
            step(tool, &[&args.concat()[..], &["--report", Self::ROUTED, "--seed", &seed]].concat())
        };
        let netlist = ["--json", "build/netlist.json"];
        Ok(match device.family {
            Family::Ecp5 => {
                let (config, bitstream) = ("build/top.config", "build/top.bit");
                let package = need("package", &device.package)?;
                let speed = device.speed.ok_or(missing("speed"))?;
                let (size, speed) = (ecp5_size(&device.part, speed)?, speed.to_string());
                let chip = [&size, "--package", &package, "--speed", &speed];
                let ecp5 = |input: &[&str], more: &[&str]| {
                    nextpnr(Tool::NextpnrEcp5, &[&chip, input, more])
                };
                let unplaced = [&netlist[..], &["--lpf", "top.lpf"]].concat();
                // The settings travel with the placement, but the clock derived from the PLL does not.
                let mhz = format!("{mhz:.3}");
                let first = ["--placer", "static", "--threads", "1", "--freq", &mhz, "--no-route"];
                let first = [&first[..], &["--write", Self::PLACED]].concat();
                let annealed = ["--json", Self::ANNEALED, "--no-pack"];
                Flow {
                    synthesis,
                    placing: Some(ecp5(&unplaced, &first)),
                    routing: ecp5(&annealed, &["--textcfg", config]),
                    packing: Some(step(Tool::Ecppack, &["--compress", config, bitstream])),
                    bitstream,
                    files: &["top.lpf", "ecp5_mux.lib", "ecp5_mux.map"],
                }
            }
            Family::Gowin => {
                let (placed, bitstream) = ("build/placed.json", "build/top.fs");
                let series = need("series", &device.series)?;
                let chip = ["--device", &device.part, "--vopt", &format!("family={series}")];
                let mhz = mhz.to_string();
                let files = ["--vopt", "cst=top.cst", "--freq", &mhz, "--write", placed];
                // The device is short of wires, not of time, so placement only minds their length.
                let short = ["--no-tmdriv"];
                Flow {
                    synthesis,
                    placing: None,
                    routing: nextpnr(Tool::NextpnrGowin, &[&chip, &files, &short, &netlist]),
                    packing: Some(step(Tool::GowinPack, &["-d", &series, "-o", bitstream, placed])),
                    bitstream,
                    files: &["top.cst", "gowin_mux.lib"],
                }
            }
            Family::Xilinx7 => Flow {
                synthesis,
                placing: None,
                routing: step(
                    Tool::Vivado,
                    &["-mode", "batch", "-nolog", "-nojournal", "-source", "vivado.tcl"],
                ),
                packing: None,
                bitstream: "build/top.bit",
                files: &["top.xdc", "vivado.tcl"],
            },
            Family::Intel => {
                need("series", &device.series)?;
                Flow {
                    synthesis,
                    placing: None,
                    routing: step(Tool::Quartus, &["-t", "quartus.tcl", &seed]),
                    packing: None,
                    bitstream: "build/top.sof",
                    files: &["top.qpf", "top.qsf", "top.sdc", "quartus.tcl", "m9k.txt"],
                }
            }
        })
    }
}

fn step(tool: Tool, args: &[&str]) -> Step {
    Step { tool, args: args.iter().map(|&arg| arg.to_owned()).collect() }
}

/// The flag by which nextpnr knows a part, if it is made in this speed grade: `LFE5UM5G-85F` is
/// `--um5g-85k`.
fn ecp5_size(part: &str, speed: u8) -> Result<String, String> {
    let (flag, size, slowest) = match part.strip_suffix('F').and_then(|it| it.split_once('-')) {
        Some(("LFE5U", size @ ("12" | "25" | "45" | "85"))) => ("--", size, 6),
        Some(("LFE5UM", size @ ("25" | "45" | "85"))) => ("--um-", size, 6),
        Some(("LFE5UM5G", size @ ("25" | "45" | "85"))) => ("--um5g-", size, 8),
        _ => {
            return Err(format!("{part:?} is not an ECP5 part, such as LFE5U-85F or LFE5UM5G-45F"));
        }
    };
    let grades: Vec<u8> = (slowest..=8).collect();
    if !grades.contains(&speed) {
        return Err(format!("the `speed` of an {part} must be one of {grades:?}, not {speed}"));
    }
    Ok(format!("{flag}{size}k"))
}
