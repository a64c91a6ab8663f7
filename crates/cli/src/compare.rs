//! `hoverprint compare`

use std::path::{Path, PathBuf};

use anyhow::Context;
use hoverprint_extract::Options;
use hoverprint_matcher::DEFAULT_THRESHOLD;
use serde_json::json;

use crate::latent;
use crate::output::{self, Outcome};
use crate::reader::ReadArguments;

#[derive(clap::Args)]
#[command(after_help = "Example: hoverprint compare photo.jpg enrolled.wsq && echo same finger")]
pub struct Arguments {
    /// The probe: an image, a record or a template. With `--kind latent` it is the latent
    #[arg(value_name = "A")]
    probe: PathBuf,
    /// The reference, likewise
    #[arg(value_name = "B")]
    reference: PathBuf,
    /// The least score that is a match. Ten points are a tenfold lower false-match rate; 40 is one in 10,000
    #[arg(long, value_name = "SCORE", default_value_t = DEFAULT_THRESHOLD, value_parser = parse_threshold)]
    threshold: f32,
    /// Compare fingers that are too poor to match reliably
    #[arg(long)]
    no_quality_gate: bool,
    /// Print the score and each finger's evidence as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArguments,
}

/// A rate such as 0.0001, given by mistake, would match nearly anything.
fn parse_threshold(text: &str) -> anyhow::Result<f32> {
    let score = text.parse::<f32>().ok().filter(|score| (1.0..f32::INFINITY).contains(score));
    score.context("a threshold is a score of at least 1, such as 40")
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    if arguments.read.is_latent() || latent::holds_latent_template(&arguments.probe) {
        let Arguments { probe, reference, read, json, .. } = arguments;
        return latent::search::compare(probe, reference, read, *json);
    }
    let reader = arguments.read.reader()?;
    let options = Options { quality_gate: !arguments.no_quality_gate, ..arguments.read.options() };
    let read = |path: &Path| {
        reader.template(path, &options, &mut ()).with_context(|| path.display().to_string())
    };
    let (probe, reference) = rayon::join(|| read(&arguments.probe), || read(&arguments.reference));
    let (probe, reference) = output::both(probe, reference)?;
    let comparison = hoverprint_matcher::compare(&probe, &reference);
    let (score, threshold) = (comparison.score, arguments.threshold);
    let is_match = score >= threshold;
    if arguments.json {
        let fingers = comparison.fingers.iter().map(|finger| {
            json!({
                "a": finger.probe_finger,
                "b": finger.reference_finger,
                "score": finger.score,
                "evidence": finger.evidence,
            })
        });
        let fingers: Vec<_> = fingers.collect();
        output::print(
            json!({"score": score, "match": is_match, "threshold": threshold, "fingers": fingers}),
        )?;
    } else {
        let verdict = if is_match { "match" } else { "no match" };
        output::print(format!("{verdict}: score {score:.1}, threshold {threshold}"))?;
    }
    Ok(if is_match { Outcome::Done } else { Outcome::Declined })
}
