//! `hoverprint convert`

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use hoverprint_extract::{Options, Picture, Stage, Trace};
use hoverprint_files::read_file;
use hoverprint_formats::minutiae::{self, Standard, View};
use hoverprint_formats::{Label, Print, STANDARD_PPI, ansi_nist, iso_image, wsq};
use hoverprint_template::{Kind, NOMINAL_CANVAS_PPI, Template};
use image::imageops::{self, FilterType};
use image::{GrayImage, RgbImage};

use crate::output;
use crate::reader::{Input, ReadArguments, Reader};

const EXTENSIONS: &str = "\
  .png .wsq    a grey print; several fingers go to OUT-1-<position>.png, and so on
  .fir         ISO 19794-4:2011 images
  .an2 .eft    an ANSI/NIST-ITL transaction of type-14 images
  .iso .fmr    ISO 19794-2:2005 minutiae
  .ansi .378   ANSI 378-2004 minutiae
  .hpt         a Hoverprint template";

#[derive(clap::Args)]
#[command(after_help = format!(
    "OUT's extension chooses the format:\n  {EXTENSIONS}\n\n\
     A photo becomes a flat print at 500 ppi, mirrored as a scanner would show it. A scanner print\n\
     keeps its pixels.\n\nExample: hoverprint convert photo.jpg print.wsq"
))]
pub struct Arguments {
    /// An image, a record or a template
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (input, out) = (&arguments.input, &arguments.output);
    let is_input =
        out.canonicalize().is_ok_and(|out| input.canonicalize().is_ok_and(|input| input == out));
    ensure!(!is_input, "{} is both input and output", out.display());
    let files =
        convert(arguments).with_context(|| format!("cannot convert {}", input.display()))?;
    for (path, bytes) in files {
        output::write(&path, bytes)?;
        output::print(path.display())?;
    }
    Ok(())
}

fn convert(arguments: &Arguments) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let out = &arguments.output;
    let source = Source {
        bytes: read_file(&arguments.input)?,
        reader: arguments.read.reader()?,
        options: Options { quality_gate: false, ..arguments.read.options() },
    };
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let bytes = match extension.as_str() {
        "png" => return each_finger(out, source.prints()?, |print| output::png(print.image)),
        "wsq" => {
            return each_finger(out, source.prints()?, |print| {
                Ok(wsq::encode(&print.image, print.ppi)?)
            });
        }
        "fir" => iso_image::write(&source.prints()?)?,
        "an2" | "eft" => ansi_nist::write(
            &source.prints()?,
            &jiff::Timestamp::now().strftime("%Y%m%d").to_string(),
        )?,
        "iso" | "fmr" => minutiae::write(&source.views()?, Standard::Iso)?,
        "ansi" | "378" => minutiae::write(&source.views()?, Standard::Ansi)?,
        "hpt" => source.template(&mut ())?.encode()?,
        _ => bail!("{} has none of these extensions:\n  {EXTENSIONS}", out.display()),
    };
    Ok(vec![(out.clone(), bytes)])
}

fn each_finger(
    out: &Path,
    prints: Vec<Print>,
    encode: impl Fn(Print) -> anyhow::Result<Vec<u8>>,
) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let several = prints.len() > 1;
    let files = (1..).zip(prints).map(|(number, print)| {
        let mut name = out.file_stem().unwrap_or_default().to_owned();
        if several {
            name.push(format!("-{number}-{}", output::name(print.label.fingers()[0])));
        }
        let path =
            out.with_file_name(name).with_added_extension(out.extension().unwrap_or_default());
        Ok((path, encode(print)?))
    });
    files.collect()
}

pub fn views(template: &Template) -> Vec<View> {
    let impression =
        if template.kind == Kind::Photo { Label::CONTACTLESS } else { Label::LIVE_PLAIN };
    template.fingers.iter().map(|finger| View::from_finger(finger, impression)).collect()
}

struct Source {
    bytes: Vec<u8>,
    reader: Reader,
    options: Options,
}

impl Source {
    fn template(&self, trace: &mut impl Trace) -> anyhow::Result<Template> {
        self.reader.template_of(&self.bytes, &self.options, trace)
    }

    /// A record's own minutiae are copied; others are extracted.
    fn views(&self) -> anyhow::Result<Vec<View>> {
        match Input::parse(&self.bytes)? {
            Input::Record(record) if !record.views.is_empty() => Ok(record.views),
            _ => Ok(views(&self.template(&mut ())?)),
        }
    }

    fn prints(&self) -> anyhow::Result<Vec<Print>> {
        let mut prints = match Input::parse(&self.bytes)? {
            Input::Picture(picture) => self.prints_of(&picture)?,
            Input::Record(record) => record.fingers()?,
            Input::Template(_) => Vec::new(),
        };
        ensure!(!prints.is_empty(), "it holds no image of a finger");
        for print in prints.iter_mut().filter(|print| print.label.impression != Label::CONTACTLESS)
        {
            print.ppi = self.options.ppi.or(print.ppi);
        }
        Ok(prints)
    }

    fn prints_of(&self, picture: &Picture) -> anyhow::Result<Vec<Print>> {
        if self.options.kind != Some(Kind::Contact) {
            let mut flat = FlatPrints::default();
            let template = self.reader.extract(picture, &self.options, &mut flat)?;
            if template.kind == Kind::Photo {
                let prints = template.fingers.iter().zip(flat.kept).map(|(finger, canvas)| Print {
                    label: Label {
                        position: finger.position.code(),
                        impression: Label::CONTACTLESS,
                    },
                    ppi: Some(STANDARD_PPI),
                    image: at_standard_ppi(&canvas),
                });
                return Ok(prints.collect());
            }
        }
        let image = picture.positive().as_ref().unwrap_or(picture).luma().to_gray();
        Ok(vec![Print { label: Label::default(), ppi: None, image }])
    }
}

fn at_standard_ppi(canvas: &RgbImage) -> GrayImage {
    let [width, height] = [canvas.width(), canvas.height()]
        .map(|side| (side as f32 * STANDARD_PPI / NOMINAL_CANVAS_PPI).round() as u32);
    imageops::resize(&imageops::grayscale(canvas), width, height, FilterType::Lanczos3)
}

/// The enhanced canvas of each finger that gets as far as the template.
#[derive(Default)]
struct FlatPrints {
    latest: Option<RgbImage>,
    kept: Vec<RgbImage>,
}

impl Trace for FlatPrints {
    fn wants_pictures(&self) -> bool {
        true
    }

    fn picture(&mut self, name: &str, picture: RgbImage) {
        if name.ends_with("enhanced") {
            self.latest = Some(picture);
        }
    }

    fn stage_done(&mut self, stage: Stage) {
        if stage == Stage::Embed {
            self.kept.extend(self.latest.take());
        }
    }
}
