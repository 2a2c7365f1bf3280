//! The `redgen` command.

mod cli;

// The compiler makes many small allocations, and is a sixth quicker with this.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
