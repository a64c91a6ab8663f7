//! `hoverprint register`

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use hoverprint_extract::Options;
use hoverprint_register::parameters::REGISTERED_SCORE;
use hoverprint_register::{Against, Registrar, Registration};
use hoverprint_template::Kind;
use serde_json::json;

use super::files::{LatentArguments, LatentFiles, Mate, Probe};
use crate::output::{self, Outcome};
use crate::reader::ReadArguments;

#[derive(clap::Args)]
#[command(after_help = "\
Exit status 0 says that the prints register, not that they are of one finger: a person decides that.

Example: hoverprint register latent.png rolled.wsq --overlay overlay.png")]
pub struct Arguments {
    /// A latent or a part of a print, at any rotation: an image or a record
    latent: PathBuf,
    /// A full print: an image or a record. Of several fingers, the best is taken
    print: PathBuf,
    /// Draw the latent's ridges and the corresponding points on the print
    #[arg(long, value_name = "PNG")]
    overlay: Option<PathBuf>,
    /// Print the transform, the points and the confidence as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mark: LatentArguments,
    #[command(flatten)]
    read: ReadArguments,
    /// Leave out the network that aligns pairs of patches
    #[arg(long, help_heading = "Ablation")]
    no_patch_alignment: bool,
    /// Stop after the coarse stage
    #[arg(long, help_heading = "Ablation")]
    no_precise_stage: bool,
}

const NEEDS_IMAGES: &str = "registration needs the image; `search` takes templates";

pub fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (reader, given) = (arguments.read.reader_with_latents()?, arguments.read.options());
    ensure!(given.kind != Some(Kind::Photo), "a photo cannot be registered; `search` takes photos");
    let files = LatentFiles(&reader);
    let (probe, mates) = rayon::join(
        || files.probe(&arguments.latent, given.ppi, &arguments.mark, Against::Images),
        || files.mates(&arguments.print, &Options { kind: Some(Kind::Contact), ..given }),
    );
    let (probe, mates) = output::both(
        probe.with_context(|| arguments.latent.display().to_string()),
        mates.with_context(|| arguments.print.display().to_string()),
    )?;
    let Probe::Image(latent) = probe else {
        bail!("{}: {NEEDS_IMAGES}", arguments.latent.display())
    };

    let mut registrar = Registrar::new(reader.inference());
    registrar.aligns_patches = !arguments.no_patch_alignment;
    registrar.is_precise = !arguments.no_precise_stage;
    let mut attempts = Vec::new();
    for (position, mate) in &mates {
        let Mate::Image(picture, print) = mate else {
            bail!("{}: {NEEDS_IMAGES}", arguments.print.display())
        };
        attempts
            .extend(registrar.register(&latent, print)?.map(|found| (found, position, picture)));
    }
    let best = attempts.into_iter().max_by(|a, b| a.0.score.total_cmp(&b.0.score));
    let Some((found, position, picture)) = best else {
        output::print(if arguments.json {
            json!({"registered": false, "score": 0.0, "confidence": 0.0, "affine": null, "spline": null, "points": [], "position": null}).to_string()
        } else {
            "the prints do not register: no points correspond".to_owned()
        })?;
        return Ok(Outcome::Declined);
    };
    if let Some(path) = &arguments.overlay {
        output::write(path, output::png(found.overlay(&latent, picture))?)?;
    }
    output::print(if arguments.json {
        let mut object = json!(found);
        object["position"] = json!(position);
        object.to_string()
    } else {
        in_words(&found)
    })?;
    Ok(if found.registered { Outcome::Done } else { Outcome::Declined })
}

fn in_words(found: &Registration) -> String {
    let Registration { score, confidence, affine, points, .. } = found;
    if !found.registered {
        return format!(
            "the prints do not register: score {score:.1}, where {REGISTERED_SCORE} is needed"
        );
    }
    let [a, b, c, d, e, f] = affine.to_cols_array();
    format!(
        "registered: score {score:.1}, confidence {confidence:.2}, {} points\n\
         turn {:.1}° clockwise, scale {:.3}\n\
         x' = {a:.4} x {c:+.4} y {e:+.1}\n\
         y' = {b:.4} x {d:+.4} y {f:+.1}",
        points.len(),
        affine.x_axis.to_angle().to_degrees(),
        affine.x_axis.length(),
    )
}
