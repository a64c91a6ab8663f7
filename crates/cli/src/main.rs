//! The `hoverprint` command. `docs/cli.md` is its manual.

mod compare;
mod convert;
mod evaluate;
mod extract;
#[cfg(feature = "serve")]
mod import;
mod latent;
mod names;
mod output;
mod parallel;
mod reader;
#[cfg(feature = "serve")]
mod serve;
mod simulate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::output::Outcome;

/// Fingerprint recognition with an ordinary camera: match finger photos against scanner prints.
#[derive(Parser)]
#[command(name = "hoverprint", version, after_help = AFTER_HELP)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Try it:
  hoverprint simulate set --fingers 4
  hoverprint compare set/finger-001-photo-1.jpg set/finger-001-contact-1.png
  hoverprint evaluate set/manifest.csv --report report.html

Exit status: 0 for done or a match, 1 for no match or a refusal on quality, 2 for bad input.
All cores are used; RAYON_NUM_THREADS sets another number.";

#[derive(Subcommand)]
enum Command {
    /// Make a template of each image, holding every finger in it
    Extract(extract::Arguments),
    /// Score two images or templates against each other
    Compare(compare::Arguments),
    /// Lay a latent or a part of a print on a full one
    Register(latent::register::Arguments),
    /// List the prints that a latent most resembles, for a person to examine
    Search(latent::search::Arguments),
    /// Measure error rates on a labelled set
    Evaluate(evaluate::Arguments),
    /// Write a print or its minutiae in another system's format
    Convert(convert::Arguments),
    /// Write synthetic photos and scanner prints, with their manifest
    Simulate(simulate::Arguments),
    /// Run the matching server and the web app
    #[cfg(feature = "serve")]
    Serve(hoverprint_server::command::Arguments),
    /// Enrol a folder or a list of files into a gallery
    #[cfg(feature = "serve")]
    Import(import::Arguments),
    /// Manage the server's keys and data
    #[cfg(feature = "serve")]
    Admin(hoverprint_server::admin::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example: source <(hoverprint completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let outcome = run(CommandLine::parse().command).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Outcome::of_error(&error)
    });
    ExitCode::from(outcome as u8)
}

fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Extract(arguments) => return extract::run(&arguments),
        Command::Compare(arguments) => return compare::run(&arguments),
        Command::Register(arguments) => return latent::register::run(&arguments),
        Command::Search(arguments) => return latent::search::run(&arguments),
        Command::Evaluate(arguments) => evaluate::run(&arguments)?,
        Command::Convert(arguments) => convert::run(&arguments)?,
        Command::Simulate(arguments) => simulate::run(arguments)?,
        #[cfg(feature = "serve")]
        Command::Serve(arguments) => hoverprint_server::command::run(arguments, serve::web_app())?,
        #[cfg(feature = "serve")]
        Command::Import(arguments) => return import::run(&arguments),
        #[cfg(feature = "serve")]
        Command::Admin(arguments) => hoverprint_server::admin::run(arguments)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "hoverprint", &mut script);
            output::print(String::from_utf8(script)?)?;
        }
    }
    Ok(Outcome::Done)
}
