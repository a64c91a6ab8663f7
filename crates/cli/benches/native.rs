//! The native half of `bench/run`: times the libraries on one thread, and prints JSON.

use std::collections::HashMap;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use hoverprint_extract::{CpuInference, Options, Picture, Stage, Trace, extract};
use hoverprint_simulate::{Hand, Person};
use hoverprint_template::{Embedding, Kind, Template};
use serde_json::{Value, json};

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SHORTLIST: usize = 500;

#[derive(Parser)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Cargo passes this
    #[arg(long, global = true)]
    bench: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write simulated frames of four fingers
    Hands {
        paths: Vec<PathBuf>,
    },
    Time(Arguments),
}

#[derive(clap::Args)]
struct Arguments {
    #[arg(long, num_args = 1.., required = true)]
    frames: Vec<PathBuf>,
    #[arg(long, num_args = 1.., required = true)]
    prints: Vec<PathBuf>,
    #[arg(long, num_args = 1.., required = true)]
    wsq: Vec<PathBuf>,
    #[arg(long, num_args = 1.., required = true)]
    large_wsq: Vec<PathBuf>,
    /// Embeddings in each scanned gallery
    #[arg(long, num_args = 1.., required = true)]
    galleries: Vec<usize>,
    #[arg(long)]
    rounds: usize,
}

fn main() -> Result<()> {
    let figures = match CommandLine::parse().command {
        Command::Hands { paths } => {
            for (seed, path) in (2718..).zip(&paths) {
                Person::new(seed).hand_photo(Hand::Right, 1).save(path)?;
            }
            json!(paths)
        }
        Command::Time(arguments) => time_all(arguments)?,
    };
    println!("{figures}");
    Ok(())
}

fn time_all(arguments: Arguments) -> Result<Value> {
    let Arguments { frames, prints, wsq, large_wsq, galleries, rounds } = arguments;
    let inference = CpuInference::bundled();
    let (frames, prints) = (read_all(&frames)?, read_all(&prints)?);

    let options = Options { kind: Some(Kind::Contact), quality_gate: false, ..Options::default() };
    let extract_print = |file: &Vec<u8>| {
        pollster::block_on(extract(&inference, &Picture::decode(file)?, &options, &mut ()))
    };
    let (prints_ms, templates) =
        time(rounds, || prints.iter().map(extract_print).collect::<Result<Vec<_>, _>>());
    let templates = templates?;
    let (pairs_ms, scores) = time(rounds, || all_pairs(&templates));
    Ok(json!({
        "frame": time_frames(&inference, &frames, rounds)?,
        "print_ms": prints_ms / prints.len() as f64,
        "print_bytes": largest(&templates)?,
        "pair_ms": pairs_ms / scores.len() as f64,
        "wsq_ms": [time_wsq(&wsq, rounds)?, time_wsq(&large_wsq, rounds)?],
        "scans": galleries.iter().map(|&size| time_scan(size, 3 * rounds)).collect::<Vec<_>>(),
    }))
}

fn time_wsq(paths: &[PathBuf], rounds: usize) -> Result<f64> {
    let files = read_all(paths)?;
    let decode = |file: &Vec<u8>| hoverprint_formats::wsq::decode(file).map(black_box).map(drop);
    let (ms, result) = time(rounds, || files.iter().try_for_each(decode));
    result?;
    Ok(ms / files.len() as f64)
}

/// `reading_ms` only fetches the gallery from memory, which no scan can beat by much.
fn time_scan(size: usize, rounds: usize) -> Value {
    let mut random = fastrand::Rng::with_seed(1);
    let mut embedding = || Embedding(std::array::from_fn(|_| random.u64(..)));
    let (probe, gallery) = (embedding(), (0..size).map(|_| embedding()).collect::<Vec<_>>());
    let (ms, _) = time(rounds, || hoverprint_matcher::shortlist(&probe, &gallery, SHORTLIST));
    // In four streams, as the scan does, and only one word of each cache line.
    let read = || {
        let (gallery, length) = (black_box(&gallery), size / 4);
        let word = |step: usize, stream: usize| gallery[stream * length + step].0[0];
        (0..length).fold(0, |all, at| all ^ word(at, 0) ^ word(at, 1) ^ word(at, 2) ^ word(at, 3))
    };
    json!({"ms": ms, "reading_ms": time(rounds, read).0})
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    paths
        .iter()
        .map(|path| std::fs::read(path).with_context(|| path.display().to_string()))
        .collect()
}

fn all_pairs(templates: &[Template]) -> Vec<f32> {
    let pairs = templates
        .iter()
        .enumerate()
        .flat_map(|(index, a)| templates[..index].iter().map(move |b| (a, b)));
    pairs.map(|(a, b)| hoverprint_matcher::compare(a, b).score).collect()
}

fn largest(templates: &[Template]) -> Result<usize> {
    templates.iter().try_fold(0, |most, template| Ok(template.encode()?.len().max(most)))
}

/// The median milliseconds of `rounds` runs, and the result of a warm-up run before them.
fn time<T>(rounds: usize, work: impl Fn() -> T) -> (f64, T) {
    let result = work();
    let laps = (0..rounds).map(|_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1000.0
    });
    (median(laps.collect()), result)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// As in the browser, a frame is already pixels, and nothing is said about what it shows.
fn time_frames(inference: &CpuInference, frames: &[Vec<u8>], rounds: usize) -> Result<Value> {
    let options = Options { quality_gate: false, ..Options::default() };
    let (mut laps, mut templates) = (Vec::new(), Vec::new());
    for frame in frames {
        let picture = Picture::decode(frame)?;
        templates.push(pollster::block_on(extract(inference, &picture, &options, &mut ()))?);
        for _ in 0..rounds {
            let mut watch = Stopwatch { last: Instant::now(), stages_ms: HashMap::new() };
            pollster::block_on(extract(inference, &picture, &options, &mut watch))?;
            laps.push(watch.stages_ms);
        }
    }
    let stage_ms = |stage| json!(median(laps.iter().map(|lap| lap[&stage]).collect()));
    let stages = Stage::ALL.map(|stage| json!([stage.name(), stage_ms(stage)]));
    let total = median(laps.iter().map(|lap| lap.values().sum()).collect());
    Ok(json!({"stages_ms": stages, "total_ms": total, "bytes": largest(&templates)?}))
}

struct Stopwatch {
    last: Instant,
    stages_ms: HashMap<Stage, f64>,
}

impl Trace for Stopwatch {
    fn stage_done(&mut self, stage: Stage) {
        *self.stages_ms.entry(stage).or_default() += self.last.elapsed().as_secs_f64() * 1000.0;
        self.last = Instant::now();
    }
}
