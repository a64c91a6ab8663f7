//! `hoverprint search`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use hoverprint_register::parameters::{REGISTERED_SCORE, SHORTLIST};
use hoverprint_register::{Against, Registrar};
use hoverprint_template::FingerPosition;
use serde_json::json;

use super::ranking::{Candidate, score_all};
use super::{LatentArguments, LatentFiles};
use crate::output::{self, Outcome};
use crate::reader::ReadArguments;

const CAUTION: &str = "A latent gives candidates for a person to examine, and never a match.";

#[derive(clap::Args)]
#[command(after_help = "\
A latent gives candidates for a person to examine, and never a match.

Example: hoverprint search latent.png cards/ --top 5")]
pub struct Arguments {
    /// An image or a record, or a template from `extract --kind latent`
    latent: PathBuf,
    /// Images, records, templates, or folders of them
    #[arg(required = true, value_name = "PRINT")]
    prints: Vec<PathBuf>,
    /// How many candidates to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// How many of the best images the full method re-ranks
    #[arg(long, value_name = "N", default_value_t = SHORTLIST)]
    rerank: usize,
    /// Print the candidates as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mark: LatentArguments,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let Arguments { latent, mark, read, .. } = arguments;
    let paths = arguments.prints.iter().map(|path| files_in(path));
    let paths = paths.collect::<anyhow::Result<Vec<_>>>()?.concat();
    let (mut candidates, mut failed, mut outcome) = (Vec::new(), Vec::new(), Outcome::Done);
    for (path, result) in paths.iter().zip(scores(latent, mark, &paths, read, arguments.rerank)?) {
        let path = path.display().to_string();
        match result {
            Ok(candidate) => candidates.push((path, candidate)),
            Err(error) => {
                eprintln!("{path}: {error:#}");
                failed.push(json!({"path": path, "message": format!("{error:#}")}));
                outcome = outcome.max(Outcome::of_error(&error));
            }
        }
    }
    let searched = candidates.len();
    candidates.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    candidates.truncate(arguments.top as usize);

    if arguments.json {
        let candidates = candidates.iter().map(|(path, found)| {
            json!({"path": path, "position": found.position, "score": found.score, "reranked": found.reranked})
        });
        let candidates: Vec<_> = candidates.collect();
        output::print(json!({"candidates": candidates, "searched": searched, "failed": failed}))?;
        return Ok(outcome);
    }
    output::print("Rank   Score  By      Print")?;
    for (rank, (path, found)) in (1..).zip(&candidates) {
        let by = if found.reranked { "images" } else { "points" };
        let finger = match found.position {
            FingerPosition::Unknown => String::new(),
            position => format!(" ({})", output::name(position)),
        };
        output::print(format!("{rank:>4}  {:>6.1}  {by}  {path}{finger}", found.score))?;
    }
    output::print(format!("\nSearched: {searched}. {CAUTION}"))?;
    Ok(outcome)
}

/// `compare`, with a latent. It is never a match, so no script can accept one.
pub fn compare(
    latent: &Path,
    print: &Path,
    read: &ReadArguments,
    as_json: bool,
) -> anyhow::Result<Outcome> {
    let mut found = scores(latent, &LatentArguments::default(), &[print.to_owned()], read, 1)?;
    let Candidate { score, reranked, .. } =
        found.remove(0).with_context(|| print.display().to_string())?;
    let is_candidate = score >= REGISTERED_SCORE;
    output::print(if as_json {
        json!({"score": score, "match": false, "candidate": is_candidate, "reranked": reranked})
            .to_string()
    } else {
        let verdict = if is_candidate { "a candidate" } else { "not a candidate" };
        format!("{verdict}: score {score:.1}. {CAUTION}")
    })?;
    Ok(Outcome::Declined)
}

fn scores(
    latent: &Path,
    mark: &LatentArguments,
    prints: &[PathBuf],
    read: &ReadArguments,
    shortlist: usize,
) -> anyhow::Result<Vec<anyhow::Result<Candidate>>> {
    let (reader, options) = (read.reader_with_latents()?, read.options());
    let (files, registrar) = (LatentFiles(&reader), Registrar::new(reader.inference()));
    let probe = files.probe(latent, options.ppi, mark, Against::ImagesAndTemplates);
    let probe = probe.with_context(|| latent.display().to_string())?;
    let gallery: Vec<_> = prints.iter().map(|path| (path.as_path(), options)).collect();
    let rows = score_all(&files, &registrar, &[probe], &gallery, shortlist);
    Ok(rows.into_iter().map(|row| Ok(row?.candidates[0])).collect())
}

/// A folder's files, less hidden ones and its subfolders; or the file itself.
fn files_in(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listed =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listed.with_context(|| path.display().to_string())?;
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    files.retain(|file| file.is_file() && !file.file_name().is_some_and(is_hidden));
    ensure!(!files.is_empty(), "{}: the folder holds no files", path.display());
    files.sort();
    Ok(files)
}
