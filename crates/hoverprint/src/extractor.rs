use crate::extract::parameters::PPI_RANGE;
use crate::extract::{CpuInference, Trace, extract};
use crate::formats::{FormatError, Print, Record, wsq};
use crate::{ExtractError, Kind, ModelError, ModelFiles, Options, Picture, Template};

/// Makes templates on the calling thread. Make one, and share it between threads.
pub struct Extractor(CpuInference);

impl Default for Extractor {
    fn default() -> Self {
        Self::new()
    }
}

impl Extractor {
    /// With the built-in networks.
    pub fn new() -> Self {
        Self(CpuInference::bundled())
    }

    /// With networks of your own. From then on, [`crate::compare`] knows their calibration.
    pub fn with_models(files: &ModelFiles) -> Result<Self, ModelError> {
        files.load().map(Self)
    }

    /// Every usable finger of an image, or of a WSQ, ISO 19794, ANSI 378 or ANSI/NIST file.
    pub fn template(&self, file: &[u8]) -> Result<Template, ExtractError> {
        self.template_with(file, &Options::default(), &mut ())
    }

    /// [`Self::template`], with options and a view of each stage.
    pub fn template_with(
        &self,
        file: &[u8],
        options: &Options,
        trace: &mut impl Trace,
    ) -> Result<Template, ExtractError> {
        let record = match Record::read(file) {
            Err(FormatError::UnknownFormat) => {
                return self.template_of(&Picture::decode(file)?, options, trace);
            }
            record => record?,
        };
        // A bare WSQ file is only an image, so its pixels decide. Records hold prints.
        let kind = options.kind.or((!wsq::is_wsq(file)).then_some(Kind::Contact));
        pollster::block_on(record.template(async |print: Print| {
            let (picture, stated_ppi) = picture_of(print)?;
            let options = Options { kind, ppi: options.ppi.or(stated_ppi), ..*options };
            self.template_of(&picture, &options, trace)
        }))
    }

    /// For pixels that are already decoded, such as a camera's.
    pub fn template_of(
        &self,
        picture: &Picture,
        options: &Options,
        trace: &mut impl Trace,
    ) -> Result<Template, ExtractError> {
        pollster::block_on(extract(&self.0, picture, options, trace))
    }

    /// What the single stages in [`crate::extract`] take.
    pub fn inference(&self) -> &CpuInference {
        &self.0
    }
}

/// A record's image, and its resolution if it states a likely one.
pub fn picture_of(print: Print) -> Result<(Picture, Option<f32>), ExtractError> {
    let (width, height) = print.image.dimensions();
    let picture = Picture::from_gray(width, height, print.image.into_raw())?;
    Ok((picture, print.ppi.filter(|ppi| PPI_RANGE.contains(ppi))))
}
