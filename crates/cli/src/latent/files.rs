//! Any file that holds a latent or its possible mates, to their dense points.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use hoverprint::picture_of;
use hoverprint_extract::parameters::DEFAULT_PPI;
use hoverprint_extract::segment::segment;
use hoverprint_extract::{ExtractError, Options, Picture};
use hoverprint_files::read_file;
use hoverprint_formats::{Record, wsq};
use hoverprint_register::{Against, Latent, LatentTemplate, Print, Reference, RegisterError};
use hoverprint_template::{FingerPosition, Kind, Template};

use crate::reader::{Input, Reader, parse_ppi};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading the latent")]
pub struct LatentArguments {
    /// An image of the latent's size that is white on the region of interest and black elsewhere
    #[arg(long, value_name = "IMAGE")]
    pub mask: Option<PathBuf>,
    /// The latent's resolution, where it is not that of --ppi
    #[arg(long, value_name = "N", value_parser = parse_ppi)]
    pub latent_ppi: Option<f32>,
}

pub enum Probe {
    Image(Box<Latent>),
    Template(LatentTemplate),
}

impl Probe {
    pub fn template(&self) -> &LatentTemplate {
        match self {
            Self::Image(latent) => &latent.template,
            Self::Template(template) => template,
        }
    }
}

/// One finger of a file. Photos, like templates, have only their dense points.
pub enum Mate {
    Image(Picture, Box<Print>),
    Points(Reference),
}

impl Mate {
    pub fn reference(&self) -> &Reference {
        match self {
            Self::Image(_, print) => &print.reference,
            Self::Points(reference) => reference,
        }
    }
}

/// A pipe can be read only once, so it is not looked into.
pub fn holds_latent_template(path: &Path) -> bool {
    let mut start = [0; 4];
    let read = |mut file: std::fs::File| file.read_exact(&mut start);
    path.is_file()
        && std::fs::File::open(path).and_then(read).is_ok()
        && LatentTemplate::is_file(&start)
}

pub struct LatentFiles<'a>(pub &'a Reader);

impl LatentFiles<'_> {
    pub fn probe(
        &self,
        path: &Path,
        ppi: Option<f32>,
        arguments: &LatentArguments,
        against: Against,
    ) -> anyhow::Result<Probe> {
        let bytes = read_file(path)?;
        if LatentTemplate::is_file(&bytes) {
            ensure!(arguments.mask.is_none(), "a template takes no mask; extract it with the mask");
            return Ok(Probe::Template(LatentTemplate::decode(&bytes)?));
        }
        let (picture, stated_ppi) = match Input::parse(&bytes)? {
            Input::Picture(picture) => (picture, None),
            Input::Record(record) => picture_of(the_latent_in(&record)?)?,
            Input::Template(_) => {
                bail!("this is no latent's template; make one with `extract --kind latent`")
            }
        };
        let read_mask = |path: &PathBuf| {
            let mask = read_file(path).and_then(|bytes| Ok(Picture::decode(&bytes)?));
            mask.with_context(|| format!("the mask {}", path.display()))
        };
        let mask = arguments.mask.as_ref().map(read_mask).transpose()?;
        let ppi = arguments.latent_ppi.or(ppi).or(stated_ppi).unwrap_or(DEFAULT_PPI);
        let latent = Latent::describe(self.0.inference(), &picture, ppi, mask.as_ref(), against);
        Ok(Probe::Image(Box::new(latent.map_err(plain)?)))
    }

    /// Every finger that shows ridges. If there is none, the error tells why.
    pub fn mates(
        &self,
        path: &Path,
        options: &Options,
    ) -> anyhow::Result<Vec<(FingerPosition, Mate)>> {
        let bytes = read_file(path)?;
        let print = |(picture, stated_ppi): (Picture, Option<f32>)| {
            let ppi = options.ppi.or(stated_ppi).unwrap_or(DEFAULT_PPI);
            let print = Print::describe(self.0.inference(), &picture, ppi).map_err(plain)?;
            anyhow::Ok(Mate::Image(picture, Box::new(print)))
        };
        let options = Options { quality_gate: false, ..*options };
        let (picture, stated_ppi) = match Input::parse(&bytes)? {
            Input::Template(template) => return points_of(&template),
            Input::Picture(picture) => (picture, None),
            // A bare WSQ file is only an image, so its pixels decide. Records hold prints.
            Input::Record(record) if wsq::is_wsq(&bytes) => picture_of(record.prints[0].decode()?)?,
            Input::Record(record) => {
                let (mut mates, mut failure) = (Vec::new(), None);
                for finger in record.fingers()?.into_iter().filter(|of| !of.label.is_latent()) {
                    let position = finger.label.fingers()[0];
                    match print(picture_of(finger)?) {
                        Ok(mate) => mates.push((position, mate)),
                        Err(error) => failure = Some(error),
                    }
                }
                let no_print = || anyhow!("it holds no image of a full print");
                ensure!(!mates.is_empty(), failure.unwrap_or_else(no_print));
                return Ok(mates);
            }
        };
        if self.is_photo(&picture, &options)? {
            return points_of(&self.0.extract(&picture, &options, &mut ())?);
        }
        Ok(vec![(FingerPosition::Unknown, print((picture, stated_ppi))?)])
    }

    fn is_photo(&self, picture: &Picture, options: &Options) -> Result<bool, ExtractError> {
        if let Some(kind) = options.kind {
            return Ok(kind == Kind::Photo);
        }
        let found = pollster::block_on(segment(self.0.inference(), picture))?;
        Ok(!found.is_print && !found.fingertips.is_empty())
    }
}

fn points_of(template: &Template) -> anyhow::Result<Vec<(FingerPosition, Mate)>> {
    let positions = template.fingers.iter().map(|finger| finger.position);
    Ok(positions.zip(Reference::of_template(template)?.into_iter().map(Mate::Points)).collect())
}

fn the_latent_in(record: &Record) -> anyhow::Result<hoverprint_formats::Print> {
    let latents: Vec<_> = record.prints.iter().filter(|print| print.label.is_latent()).collect();
    match (&latents[..], &record.prints[..]) {
        (&[only], _) | ([], [only]) => Ok(only.decode()?),
        ([], _) => bail!("it holds no image of a latent"),
        _ => bail!("it holds {} latents; give each as an image of its own", latents.len()),
    }
}

/// So that a refusal is known for one, and keeps its code and its exit status.
fn plain(error: RegisterError) -> anyhow::Error {
    match error {
        RegisterError::Extract(error) => error.into(),
        error => error.into(),
    }
}
