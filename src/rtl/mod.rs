//! Verilog: the core, and the designs that are built around it.

pub mod core;
mod design;
mod folder;
mod peripherals;
mod render;
pub mod sdram;
mod system;
mod testbench;

pub use design::{Design, DesignError, Prefix};
pub use folder::FolderError;
pub use render::RenderError;
pub(crate) use render::{merge, render};
pub(crate) use system::{fingerprint, top_with_chip};
pub use testbench::Expected;

/// Files by name, each with its text.
pub type Files = Vec<(String, String)>;
