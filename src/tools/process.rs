//! Child processes that never outlive their use.
//!
//! Each has a process group of its own, so that whatever it has started can be ended with it.
//! The group's leader is a guard, which ends the group even if this process is killed outright.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};

use super::ToolError;

/// Lines of a failed tool's output that go into the error.
const TAIL: usize = 20;

/// Nothing is ever written to the guard. It sees the end of its input when this process has gone.
const GUARD: &str = "read -r line; kill -s KILL 0";

struct Children {
    groups: Vec<Pid>,
    interrupted: bool,
}

fn children() -> MutexGuard<'static, Children> {
    static CHILDREN: Mutex<Children> =
        Mutex::new(Children { groups: Vec::new(), interrupted: false });
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every running tool, removes their temporary folders, and lets no other start. Call it on
/// Ctrl-C, which does not reach them.
pub fn interrupt() {
    let mut children = children();
    children.interrupted = true;
    for &group in &children.groups {
        // It fails only for a group that has already ended.
        let _ = kill_process_group(group, Signal::KILL);
    }
    super::scratch::remove_all();
}

/// Whether [`interrupt`] has been called.
pub fn interrupted() -> bool {
    children().interrupted
}

/// A tool that is ended when this is dropped.
pub(crate) struct Running {
    pub child: Child,
    guard: Child,
    program: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Running, ToolError> {
        let program = Path::new(command.get_program()).file_name().unwrap_or_default();
        let program = program.display().to_string();
        let mut children = children();
        let started = match children.interrupted {
            true => Err(io::ErrorKind::Interrupted.into()),
            false => spawn_guarded(command),
        };
        let (child, guard) = started.map_err(ToolError::io(format!("start {program}")))?;
        children.groups.push(Pid::from_child(&guard));
        Ok(Running { child, guard, program })
    }

    /// Waits for the tool, and blames a failure on `log`.
    pub fn finish(&mut self, log: &str) -> Result<(), ToolError> {
        let status =
            self.child.wait().map_err(ToolError::io(format!("wait for {}", self.program)))?;
        if status.success() { Ok(()) } else { Err(self.failed(format!("{log}({status})"))) }
    }

    pub fn failed(&self, log: String) -> ToolError {
        ToolError::Failed { program: self.program.clone(), log }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let group = Pid::from_child(&self.guard);
        children().groups.retain(|&other| other != group);
        let _ = kill_process_group(group, Signal::KILL);
        let _ = (self.child.wait(), self.guard.wait());
    }
}

fn spawn_guarded(command: &mut Command) -> io::Result<(Child, Child)> {
    let mut guard = Command::new("/bin/sh");
    guard.args(["-c", GUARD]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut guard = guard.process_group(0).spawn()?;
    match command.process_group(guard.id() as i32).spawn() {
        Ok(child) => Ok((child, guard)),
        Err(error) => guard.wait().and(Err(error)),
    }
}

/// Runs a tool to its end, and shows `each_line` what it prints on either stream.
pub fn run(command: &mut Command, mut each_line: impl FnMut(&str)) -> Result<(), ToolError> {
    let pipe = || io::pipe().and_then(|(reader, writer)| Ok((reader, writer.try_clone()?, writer)));
    let (reader, out, err) = pipe().map_err(ToolError::io("make a pipe"))?;
    let mut running = Running::start(command.stdout(out).stderr(err))?;
    // The reader sees the end only once the command has let go of its writers.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut tail = VecDeque::new();
    for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        each_line(&line);
        if tail.len() == TAIL {
            tail.pop_front();
        }
        tail.push_back(format!("  {line}\n"));
    }
    running.finish(&String::from_iter(tail))
}
