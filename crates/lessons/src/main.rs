//! Writes training examples to standard output: one line of JSON that names each array and its
//! shape, then the arrays of one example after another, as native 32-bit floats.

mod aligner;
mod calibration;
mod describer;
mod embedder;
mod example;
mod pairs;
mod patches;
mod pool;
mod real;
mod segmenter;
mod view;

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use hoverprint_extract::{CpuInference, Network};

use example::stream;
use pool::Pool;

#[derive(Clone, Copy, ValueEnum)]
enum Lesson {
    Segmenter,
    Aligner,
    Describer,
    Embedder,
    #[value(name = "patch_aligner")]
    PatchAligner,
    Calibration,
}

#[derive(Parser)]
struct Arguments {
    lesson: Lesson,
    /// Real training data, laid out as docs/training.md says. Without it, all is simulated.
    #[arg(long)]
    data: Option<PathBuf>,
    /// A further manifest, of photos and prints.
    #[arg(long)]
    pairs: Option<PathBuf>,
    /// Where grown masters are kept between runs.
    #[arg(long)]
    cache: PathBuf,
    /// The exported networks, which register real pairs and which later lessons build on.
    #[arg(long)]
    models: PathBuf,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> anyhow::Result<()> {
    let Arguments { lesson, data, pairs, cache, models, seed } = Arguments::parse();
    let manifests = data.as_deref().map(real::manifests).transpose()?.unwrap_or_default();
    let captures = real::captures(&[manifests, Vec::from_iter(pairs)].concat())?;
    let pool = Pool::new(&captures, cache)?;
    match lesson {
        Lesson::Segmenter => {
            let photos = data.as_deref().map(real::Photos::load).transpose()?.unwrap_or_default();
            stream(seed, |dice| Ok(segmenter::example(&pool, &photos, dice)))
        }
        Lesson::Aligner => stream(seed, |dice| Ok(aligner::example(&pool, dice))),
        Lesson::Describer => {
            let pairs = pairs::Pairs::new(&captures, &load_networks(&models)?)?;
            stream(seed, |dice| Ok(describer::example(&pool, &pairs, dice)))
        }
        Lesson::Embedder => {
            let inference = load_networks(&models)?;
            stream(seed, |dice| embedder::example(&pool, &inference, dice))
        }
        Lesson::PatchAligner => {
            let inference = load_networks(&models)?;
            stream(seed, |dice| patches::example(&pool, &inference, dice))
        }
        Lesson::Calibration => calibration::send_pairs(&captures, &load_networks(&models)?, seed),
    }
}

fn load_networks(folder: &Path) -> anyhow::Result<CpuInference> {
    let files = Network::ALL
        .iter()
        .map(|network| fs::read(folder.join(format!("{}.onnx", network.name()))));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    hoverprint_matcher::add_calibration(&fs::read(folder.join("calibration.json"))?)?;
    Ok(CpuInference::load(|network| &files[network as usize])?)
}
