//! Any file that holds fingerprints, to a template.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use hoverprint::{Extractor, ModelFiles};
use hoverprint_extract::parameters::PPI_RANGE;
use hoverprint_extract::{CpuInference, ExtractError, Options, Picture, Trace};
use hoverprint_files::read_file;
use hoverprint_formats::{FormatError, Record};
use hoverprint_register::LatentTemplate;
use hoverprint_template::{Kind, Template, TemplateError};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading images")]
pub struct ReadArguments {
    /// What the images show [default: the pixels decide]
    #[arg(long, ignore_case = true)]
    kind: Option<ImageKind>,
    /// The resolution of scanner prints, in pixels an inch
    #[arg(long, value_name = "N", value_parser = parse_ppi)]
    ppi: Option<f32>,
    /// Use the networks and the calibration in this folder, not the built-in ones
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ImageKind {
    /// A camera's picture of a finger or a hand
    Photo,
    /// A scanner's print, or an inked one
    Contact,
    /// A mark lifted from a surface, or a small part of a print. It never gives a match
    Latent,
}

impl From<ImageKind> for Kind {
    fn from(kind: ImageKind) -> Self {
        match kind {
            ImageKind::Photo => Self::Photo,
            ImageKind::Contact | ImageKind::Latent => Self::Contact,
        }
    }
}

/// Takes a decimal comma too. A thousands separator gives a number outside the range.
pub fn parse_ppi(text: &str) -> anyhow::Result<f32> {
    let ppi = text.replace(',', ".").parse().ok().filter(|ppi| PPI_RANGE.contains(ppi));
    ppi.with_context(|| {
        format!(
            "the ppi {text:?} is not a plain number from {} to {}",
            PPI_RANGE.start(),
            PPI_RANGE.end()
        )
    })
}

impl ReadArguments {
    pub fn is_latent(&self) -> bool {
        matches!(self.kind, Some(ImageKind::Latent))
    }

    /// For the images that are no latents.
    pub fn options(&self) -> Options {
        let kind = self.kind.filter(|_| !self.is_latent()).map(Kind::from);
        Options { kind, ppi: self.ppi, ..Options::default() }
    }

    pub fn reader(&self) -> anyhow::Result<Reader> {
        refuse_latent(self.kind)?;
        self.reader_with_latents()
    }

    /// For commands that send latents their own way.
    pub fn reader_with_latents(&self) -> anyhow::Result<Reader> {
        let Some(folder) = &self.models else { return Ok(Reader(Extractor::new())) };
        let extractor = ModelFiles::read(folder).and_then(|files| Extractor::with_models(&files));
        extractor
            .map(Reader)
            .with_context(|| format!("cannot use the models in {}", folder.display()))
    }
}

const LATENTS_ONLY_SEARCH: &str =
    "a latent only gives candidates for a person to examine; search with it by `hoverprint search`";

/// An ordinary template would not show that it came from a latent, and could be accepted.
pub fn refuse_latent(kind: Option<ImageKind>) -> anyhow::Result<()> {
    ensure!(!matches!(kind, Some(ImageKind::Latent)), LATENTS_ONLY_SEARCH);
    Ok(())
}

/// A file by its contents, whatever its name says.
pub enum Input<'a> {
    Template(Template),
    Record(Record<'a>),
    Picture(Picture),
}

impl<'a> Input<'a> {
    pub fn parse(bytes: &'a [u8]) -> anyhow::Result<Self> {
        if let Some(template) = stored_template(bytes)? {
            return Ok(Self::Template(template));
        }
        match Record::read(bytes) {
            Err(FormatError::UnknownFormat) => Ok(Self::Picture(Picture::decode(bytes)?)),
            record => Ok(Self::Record(record?)),
        }
    }
}

fn stored_template(bytes: &[u8]) -> anyhow::Result<Option<Template>> {
    ensure!(!bytes.is_empty(), "the file is empty");
    ensure!(!LatentTemplate::is_file(bytes), LATENTS_ONLY_SEARCH);
    match Template::decode(bytes) {
        Err(TemplateError::NotATemplate) => Ok(None),
        template => Ok(Some(template?)),
    }
}

pub struct Reader(Extractor);

impl Reader {
    pub fn inference(&self) -> &CpuInference {
        self.0.inference()
    }

    pub fn template(
        &self,
        path: &Path,
        options: &Options,
        trace: &mut impl Trace,
    ) -> anyhow::Result<Template> {
        self.template_of(&read_file(path)?, options, trace)
    }

    pub fn template_of(
        &self,
        bytes: &[u8],
        options: &Options,
        trace: &mut impl Trace,
    ) -> anyhow::Result<Template> {
        match stored_template(bytes)? {
            Some(template) => Ok(template),
            None => Ok(self.0.template_with(bytes, options, trace)?),
        }
    }

    pub fn extract(
        &self,
        picture: &Picture,
        options: &Options,
        trace: &mut impl Trace,
    ) -> Result<Template, ExtractError> {
        self.0.template_of(picture, options, trace)
    }
}
