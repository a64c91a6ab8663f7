//! `hoverprint import`

mod gallery;
mod listing;
mod pattern;
mod remote;

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, ensure};
use hoverprint_extract::Options;
use hoverprint_server::{DataArguments, IfExists, LocalGallery};
use hoverprint_template::{FingerPosition, Kind, Template};
use serde::Serialize;

use self::gallery::{Answer, Enrolment, Gallery};
use self::listing::{Item, Naming};
use self::remote::RemoteGallery;
use crate::output::{self, Outcome};
use crate::parallel::map_images;
use crate::reader::{ReadArguments, Reader, refuse_latent};

/// Not an option, since other users can read a command line.
const API_KEY_VARIABLE: &str = "HOVERPRINT_API_KEY";
/// Files are extracted in batches, so that memory does not grow with their number.
const FILES_A_THREAD: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Running it again finishes an interrupted import, and enrols no file twice.

Example: hoverprint import prints --pattern '{subject}_{position}' --consent 'Form 7, signed'")]
pub struct Arguments {
    /// A folder, or a CSV file with the columns path and subject, and optionally position, display_name, consent, kind and ppi
    source: PathBuf,
    #[command(flatten)]
    naming: Naming,
    /// What the subjects agreed to, where no column says it
    #[arg(long, value_name = "TEXT")]
    consent: Option<String>,
    /// The gallery, which is created if there is none
    #[arg(long, value_name = "NAME", default_value = "default")]
    gallery: String,
    /// What to do with a subject who has other templates; `replace` re-extracts a gallery
    #[arg(long, value_name = "ACTION", default_value = "refuse")]
    if_exists: IfExists,
    /// Enrol fingers that match another subject's
    #[arg(long)]
    allow_duplicates: bool,
    /// Enrol fingers that are too poor to match reliably
    #[arg(long)]
    no_quality_gate: bool,
    /// Read and extract every file, and leave the gallery alone
    #[arg(long)]
    dry_run: bool,
    /// Print the counts and the refused files as JSON
    #[arg(long)]
    json: bool,
    /// Enrol through a running server, with the key in HOVERPRINT_API_KEY, and not into --data
    #[arg(long, value_name = "URL", value_parser = remote::parse_server)]
    server: Option<ureq::http::Uri>,
    #[command(flatten)]
    data: DataArguments,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Default, Serialize)]
struct Tally {
    files: usize,
    new_subjects: usize,
    known_subjects: usize,
    refused: Vec<Refusal>,
}

#[derive(Serialize)]
struct Refusal {
    path: String,
    reason: String,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let items = listing::read(&arguments.source, &arguments.naming)?;
    let has_consent =
        arguments.consent.is_some() || items.iter().any(|item| item.consent.is_some());
    ensure!(has_consent, "record what the subjects agreed to, with --consent or a consent column");
    let import = Import { reader: arguments.read.reader()?, gallery: open(arguments)?, arguments };

    let progress = output::progress("Importing", items.len());
    let mut tally = Tally { files: items.len(), ..Tally::default() };
    // Enrolment searches on the common pool, where it would wait behind a whole batch.
    let extractors = rayon::ThreadPoolBuilder::new().build()?;
    extractors.in_place_scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(1);
        let (items, import, progress) = (&items, &import, &progress);
        scope.spawn(move |_| {
            let mut batches = items.chunks(FILES_A_THREAD * rayon::current_num_threads());
            let send =
                |batch| sender.send(map_images(batch, progress, |item| import.template(item)));
            // Sending fails once the import has stopped.
            batches.try_for_each(send).ok();
        });
        let mut templates = batches.into_iter().flatten();
        for items in items.chunk_by(|a, b| a.subject == b.subject) {
            let listed = tally.refused.len();
            import.subject(items, templates.by_ref().take(items.len()), &mut tally)?;
            for Refusal { path, reason } in &tally.refused[listed..] {
                progress.suspend(|| eprintln!("{path}: {reason}"));
            }
        }
        anyhow::Ok(())
    })?;
    progress.finish_and_clear();

    let Tally { files, new_subjects, known_subjects, refused } = &tally;
    let (taken, refused) = (files - refused.len(), refused.len());
    output::print(if arguments.json {
        serde_json::to_string(&tally)?
    } else if arguments.dry_run {
        format!("Dry run: {taken} files of {new_subjects} subjects are usable; {refused} refused")
    } else {
        format!(
            "{taken} files enrolled, of {new_subjects} new and {known_subjects} known subjects; {refused} refused"
        )
    })?;
    Ok(if refused == 0 { Outcome::Done } else { Outcome::Declined })
}

fn open(arguments: &Arguments) -> anyhow::Result<Gallery> {
    Ok(match &arguments.server {
        _ if arguments.dry_run => Gallery::DryRun,
        Some(server) => {
            let key = std::env::var(API_KEY_VARIABLE).ok();
            let key = key.with_context(|| format!("set {API_KEY_VARIABLE} to a backend key"))?;
            Gallery::Remote(RemoteGallery::open(server, &key, &arguments.gallery)?)
        }
        None => Gallery::Local(LocalGallery::open(&arguments.data, &arguments.gallery)?.into()),
    })
}

struct Import<'a> {
    arguments: &'a Arguments,
    reader: Reader,
    gallery: Gallery,
}

impl Import<'_> {
    /// All of a subject's files go in together, so an interruption leaves no half of one.
    fn subject(
        &self,
        items: &[Item],
        extracted: impl Iterator<Item = anyhow::Result<Template>>,
        tally: &mut Tally,
    ) -> anyhow::Result<()> {
        let (mut usable, mut templates) = (Vec::new(), Vec::new());
        for (item, template) in items.iter().zip(extracted) {
            match template {
                Ok(template) => {
                    usable.push(item);
                    templates.push(template);
                }
                Err(error) => tally.refuse([item], &format!("{error:#}")),
            }
        }
        if let Some(subject) = usable.first().and_then(|item| item.subject.as_ref()) {
            match self.enrol(subject, items, templates)? {
                Answer::New => tally.new_subjects += 1,
                Answer::Known => tally.known_subjects += 1,
                Answer::Refused(reason) => tally.refuse(usable, &reason),
            }
        }
        Ok(())
    }

    fn enrol(
        &self,
        subject: &str,
        items: &[Item],
        templates: Vec<Template>,
    ) -> anyhow::Result<Answer> {
        let Arguments { if_exists, allow_duplicates, .. } = *self.arguments;
        let refuse = |reason: &str| Ok(Answer::Refused(reason.to_owned()));
        if matches!(if_exists, IfExists::Replace) && templates.len() < items.len() {
            return refuse("replacing would lose the finger of this subject's refused file");
        }
        let (Some(consent), Some(display_name)) =
            (agreed(items, |item| &item.consent), agreed(items, |item| &item.display_name))
        else {
            return refuse("this subject's files differ in consent or display name");
        };
        let Some(consent) = consent.or(self.arguments.consent.as_deref()) else {
            return refuse("no consent is recorded for this subject");
        };
        let duplicate_check = !allow_duplicates;
        self.gallery.enrol(Enrolment {
            subject,
            templates,
            consent,
            display_name,
            if_exists,
            duplicate_check,
        })
    }

    fn template(&self, item: &Item) -> anyhow::Result<Template> {
        ensure!(item.subject.is_some(), self.arguments.naming.failure());
        refuse_latent(item.kind)?;
        let position = item.position.as_deref().map(listing::parse_position).transpose()?;
        let given = self.arguments.read.options();
        let options = Options {
            kind: item.kind.map(Kind::from).or(given.kind),
            ppi: item.ppi.or(given.ppi),
            quality_gate: !self.arguments.no_quality_gate,
            ..given
        };
        let mut template = self.reader.template(&item.file, &options, &mut ())?;
        if let Some(position) = position.filter(|&position| position != FingerPosition::Unknown) {
            ensure!(
                template.fingers.len() == 1,
                "it is listed as one finger, but holds {}",
                template.fingers.len()
            );
            let own = std::mem::replace(&mut template.fingers[0].position, position);
            let agrees = [position, FingerPosition::Unknown].contains(&own);
            ensure!(
                agrees,
                "it is listed as {}, but says {}",
                output::name(position),
                output::name(own)
            );
        }
        Ok(template)
    }
}

/// The one value, if any, that the items give. `None` if they give several.
fn agreed(items: &[Item], field: fn(&Item) -> &Option<String>) -> Option<Option<&str>> {
    let mut values = items.iter().filter_map(|item| field(item).as_deref());
    let first = values.next();
    values.all(|value| Some(value) == first).then_some(first)
}

impl Tally {
    fn refuse<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>, reason: &str) {
        let refusal = |item: &Item| Refusal {
            path: item.file.display().to_string(),
            reason: reason.to_owned(),
        };
        self.refused.extend(items.into_iter().map(refusal));
    }
}
