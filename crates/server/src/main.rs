//! `serve` and `admin` without the web app, which builds without the browser's toolchain.

use std::process::ExitCode;

use clap::Parser;
use hoverprint_server::{admin, command};

#[derive(Parser)]
#[command(version)]
enum Command {
    /// Runs the HTTP API
    Serve(command::Arguments),
    /// Manages keys and backups
    Admin(admin::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(arguments) => command::run(arguments, Vec::new()),
        Command::Admin(arguments) => admin::run(arguments),
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
