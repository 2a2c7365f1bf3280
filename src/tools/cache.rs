//! Simulators built by Verilator, kept under the hash of everything that went into them.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use sha2::{Digest, Sha256};

use super::{Tool, ToolError, run};

/// With `unique`, registers, memories and each `x` are random, so nothing can rely on them.
const OPTIONS: &str = "--cc --exe --build -j 0 -O3 --x-assign unique --x-initial unique \
    --prefix Vmodel -o model --Mdir obj -Wno-fatal -MAKEFLAGS OPT_FAST=-O2";

/// The program that Verilator makes of `files`, which are Verilog and a C++ harness.
///
/// `on_build` is called if it is not in the cache. Runs at the same time share one build.
pub(crate) fn verilate(
    files: &[(String, String)],
    options: &[&str],
    on_build: impl FnOnce(),
) -> Result<PathBuf, ToolError> {
    let verilator = Tool::Verilator.find()?;
    let installed = fs::metadata(&verilator).and_then(|file| file.modified()).ok();
    let key = Sha256::digest(format!("{:?}", (&verilator, installed, OPTIONS, options, files)));
    let name: String = key[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = folder()?;
    let model = folder.join(name);
    if model.exists() {
        return Ok(model);
    }

    on_build();
    let cannot_cache = || ToolError::io(format!("write to the cache in {}", folder.display()));
    let lock = || -> io::Result<File> {
        fs::create_dir_all(&folder)?;
        let lock = File::create(model.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    };
    let _lock = lock().map_err(cannot_cache())?;
    if model.exists() {
        return Ok(model);
    }
    Tool::Verilator.check()?;
    Tool::Make.find()?;
    Tool::Compiler.find()?;
    let scratch = super::scratch(files)?;
    let mut command = Tool::Verilator.command()?;
    command.current_dir(&scratch).args(OPTIONS.split(' ')).args(options);
    command.args(super::named(files, ".v")).args(super::named(files, ".cpp"));
    if which::which("ccache").is_ok() && env::var_os("OBJCACHE").is_none() {
        command.env("OBJCACHE", "ccache");
    }
    run(&mut command, |_| ())?;
    let partial = model.with_extension("partial");
    fs::copy(scratch.path().join("obj/model"), &partial)
        .and_then(|_| fs::rename(&partial, &model))
        .map_err(cannot_cache())?;
    Ok(model)
}

fn folder() -> Result<PathBuf, ToolError> {
    let chosen = env::var_os("REDGEN_CACHE").map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("redgen")));
    std::path::absolute(folder.unwrap_or_default())
        .map_err(ToolError::io("find a folder for the cache; set REDGEN_CACHE"))
}

/// The command that runs a model from a random state, the same one for the same seed.
pub(crate) fn randomised(model: PathBuf, seed: u32) -> Command {
    let mut command = Command::new(model);
    // Verilator takes seeds from 1 to 2^31 - 1; with 0 it would choose its own.
    let seed = seed % i32::MAX as u32 + 1;
    command.arg("+verilator+rand+reset+2").arg(format!("+verilator+seed+{seed}"));
    command
}
