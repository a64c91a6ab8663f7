//! `hoverprint evaluate`

mod charts;
mod curve;
mod latents;
mod manifest;
mod report;
mod study;
mod summary;

use std::path::PathBuf;

use anyhow::ensure;
use hoverprint_extract::Options;
use hoverprint_formats::Record;
use hoverprint_formats::minutiae::{self, Standard};
use hoverprint_register::parameters::SHORTLIST;
use hoverprint_template::{Kind, Template};
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use self::manifest::{Entry, Role};
use self::study::{Matcher, Pair, Study};
use self::summary::{Failure, Summary};
use hoverprint_files::table;

use crate::parallel::map_images;
use crate::reader::{ReadArguments, Reader};
use crate::{convert, output};

#[derive(clap::Args)]
#[command(after_help = "\
Each probe is compared with each gallery image, and two images of the role `both` once. No image
is refused on quality; one that gives no template scores zero and stays in the count.

Example: hoverprint evaluate set/manifest.csv --report report.html")]
pub struct Arguments {
    /// A CSV file with the columns path, identity, and optionally role (probe, gallery or both), kind and ppi
    manifest: PathBuf,
    /// Write every pair's score, as probe,gallery,score
    #[arg(long, value_name = "CSV")]
    scores: Option<PathBuf>,
    /// Write one HTML file with curves, histograms and the worst pairs
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,
    /// For each latent, how many of the best images the full method re-ranks
    #[arg(long, value_name = "N", default_value_t = SHORTLIST)]
    rerank: usize,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArguments,
    #[command(flatten)]
    ablation: Ablation,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ablation")]
struct Ablation {
    /// Leave out contrast enhancement
    #[arg(long)]
    no_enhance: bool,
    /// Leave out scaling to a common ridge period
    #[arg(long)]
    no_rescale: bool,
    /// Leave out the thin-plate spline
    #[arg(long)]
    no_unwarp: bool,
    /// Reduce each image of the role `gallery` to an ISO 19794-2 minutiae record
    #[arg(long)]
    iso_gallery: bool,
}

impl Ablation {
    fn switches(&self) -> Vec<&'static str> {
        let switches = [
            (self.no_enhance, "--no-enhance"),
            (self.no_rescale, "--no-rescale"),
            (self.no_unwarp, "--no-unwarp"),
            (self.iso_gallery, "--iso-gallery"),
        ];
        switches.into_iter().filter_map(|(on, name)| on.then_some(name)).collect()
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let entries = manifest::read(&arguments.manifest)?;
    let pairs = manifest::pairs(&entries)?;
    let reader = arguments.read.reader_with_latents()?;
    let (results, pairs) = if latents::are_probes(&entries, &arguments.read)? {
        let switches = arguments.ablation.switches();
        ensure!(switches.is_empty(), "{} does not apply to latents", switches.join(" "));
        latents::compare(&reader, &entries, &pairs, &arguments.read.options(), arguments.rerank)
    } else {
        compare(&reader, &entries, pairs, arguments)
    };
    let mut failed = Vec::new();
    for (entry, error) in
        entries.iter().zip(&results).filter_map(|(entry, made)| Some((entry, made.as_ref().err()?)))
    {
        eprintln!("{}: {error:#}", entry.name);
        failed.push(Failure { path: entry.name.clone(), reason: format!("{error:#}") });
    }
    let qualities = results.into_iter().map(|quality| quality.unwrap_or(0)).collect();
    let study = Study { entries, qualities, pairs };

    let summary = Summary::new(&study, failed);
    output::print(if arguments.json {
        serde_json::to_string(&summary)?
    } else {
        summary.to_string()
    })?;
    if let Some(path) = &arguments.scores {
        output::write(path, scores_csv(&study)?)?;
    }
    if let Some(path) = &arguments.report {
        let title =
            format!("{} {}", arguments.manifest.display(), arguments.ablation.switches().join(" "));
        output::write(path, report::render(title.trim_end(), &study, &summary)?)?;
    }
    Ok(())
}

/// Each entry's quality or why it has no template, and the scored pairs.
type Compared = (Vec<anyhow::Result<u8>>, Vec<Pair>);

fn compare(
    reader: &Reader,
    entries: &[Entry],
    pairs: Vec<[usize; 2]>,
    arguments: &Arguments,
) -> Compared {
    let templates = map_images(entries, &output::progress("Extracting", entries.len()), |entry| {
        template(reader, entry, arguments)
    });
    let progress = output::progress("Comparing", pairs.len());
    let pairs = pairs.into_par_iter().progress_with(progress).map(|[probe, gallery]| {
        let both = templates[probe].as_ref().ok().zip(templates[gallery].as_ref().ok());
        Pair::new([probe, gallery], both.map(|(a, b)| hoverprint_matcher::compare(a, b)))
    });
    let pairs = pairs.collect();
    let best = |template: Template| template.fingers.iter().map(|finger| finger.quality).max();
    (templates.into_iter().map(|template| Ok(best(template?).unwrap_or(0))).collect(), pairs)
}

fn template(reader: &Reader, entry: &Entry, arguments: &Arguments) -> anyhow::Result<Template> {
    let (given, ablation) = (arguments.read.options(), &arguments.ablation);
    let options = Options {
        kind: entry.kind.map(Kind::from).or(given.kind),
        ppi: entry.ppi.or(given.ppi),
        quality_gate: false,
        enhance: !ablation.no_enhance,
        rescale: !ablation.no_rescale,
        unwarp: !ablation.no_unwarp,
    };
    let template = reader.template(&entry.file, &options, &mut ())?;
    if !ablation.iso_gallery || entry.role != Role::Gallery {
        return Ok(template);
    }
    let record = minutiae::write(&convert::views(&template), Standard::Iso)?;
    Ok(Record::read(&record)?.minutiae_template()?)
}

fn scores_csv(study: &Study) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["probe", "gallery", "score"])?;
    for pair in &study.pairs {
        let [probe, gallery] =
            [pair.probe, pair.gallery].map(|entry| table::as_text(&study.entries[entry].name));
        writer.serialize((probe, gallery, pair.score(Matcher::Fused)))?;
    }
    Ok(writer.into_inner()?)
}
