use hoverprint_template::{DescriptorSpace, FingerPosition, Kind, Template, limits};

use crate::minutiae::{self, View};
use crate::print::Coding;
use crate::{FormatError, Label, Print, StoredPrint, ansi_nist, iso_image, slap, wsq};

/// The fingerprints of one file.
#[derive(Default)]
pub struct Record<'a> {
    pub prints: Vec<StoredPrint<'a>>,
    pub views: Vec<View>,
    /// What else the file holds, such as "type 10 (face or body photo)".
    pub skipped: Vec<String>,
    /// The person's number if a transaction has one, else the transaction's own.
    pub subject: Option<String>,
    pub name: Option<String>,
}

impl<'a> Record<'a> {
    /// Tells the format by the first bytes. Any other file is [`FormatError::UnknownFormat`].
    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let record = if wsq::is_wsq(bytes) {
            let (label, ppi) = (Label::default(), wsq::ppi(bytes));
            let print = StoredPrint { label, ppi, coding: Coding::Compressed, data: bytes };
            Self { prints: vec![print], ..Self::default() }
        } else if bytes.starts_with(iso_image::MAGIC) {
            Self { prints: iso_image::read(bytes)?, ..Self::default() }
        } else if bytes.starts_with(minutiae::MAGIC) {
            Self { views: minutiae::read(bytes)?, ..Self::default() }
        } else if ansi_nist::is_transaction(bytes) {
            ansi_nist::read(bytes)?
        } else {
            return Err(FormatError::UnknownFormat);
        };
        if record.prints.is_empty() && record.views.iter().all(|view| view.minutiae.is_empty()) {
            return Err(FormatError::NoFingerprint(record.skipped));
        }
        Ok(record)
    }

    /// One print of each finger, ten at most, with slaps split. A finger's own image is preferred
    /// to its part of a slap, and both to a latent.
    pub fn fingers(&self) -> Result<Vec<Print>, FormatError> {
        let mut stored: Vec<_> = self.prints.iter().collect();
        stored.sort_by_key(|print| (print.label.is_latent(), print.label.position > 10));
        let mut chosen = Chosen::default();
        let mut fingers = Vec::new();
        for print in stored.into_iter().take(MAX_PRINTS_TRIED) {
            if print.label.fingers().into_iter().any(|position| chosen.lacks(position)) {
                let parts = slap::split(print.decode()?).into_iter();
                fingers.extend(parts.filter(|part| chosen.add(part.label.fingers()[0])));
            }
        }
        Ok(fingers)
    }

    /// One template of every finger that `extract` accepts; if it accepts none, its first error.
    /// A file without images gives a template of minutiae alone. Latents are left out, because
    /// scores are not calibrated for them.
    pub async fn template<E: From<FormatError>>(
        &self,
        mut extract: impl AsyncFnMut(Print) -> Result<Template, E>,
    ) -> Result<Template, E> {
        if self.prints.iter().all(|print| print.label.is_latent()) {
            return Ok(self.minutiae_template()?);
        }
        let (mut merged, mut first_error) = (None::<Template>, None);
        for print in self.fingers()?.into_iter().filter(|print| !print.label.is_latent()) {
            let position = print.label.fingers()[0];
            match extract(print).await {
                Ok(mut template) => {
                    template.fingers.truncate(1);
                    template.fingers.iter_mut().for_each(|finger| finger.position = position);
                    match &mut merged {
                        Some(merged) => merged.fingers.append(&mut template.fingers),
                        None => merged = Some(template),
                    }
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let empty_slaps = || FormatError::NoFingerprint(vec!["a slap without fingers".into()]);
        merged.ok_or_else(|| first_error.unwrap_or_else(|| empty_slaps().into()))
    }

    /// The first view of each finger, whatever images there are.
    pub fn minutiae_template(&self) -> Result<Template, FormatError> {
        let mut chosen = Chosen::default();
        let fingers =
            self.views.iter().filter(|view| !view.label.is_latent()).filter_map(View::to_finger);
        let fingers: Vec<_> = fingers.filter(|finger| chosen.add(finger.position)).collect();
        if fingers.is_empty() {
            let labels = self.views.iter().map(|view| view.label);
            let mut labels = labels.chain(self.prints.iter().map(|print| print.label));
            let latents =
                labels.any(Label::is_latent).then(|| "latents, which are not matched".into());
            return Err(FormatError::NoFingerprint(latents.into_iter().collect()));
        }
        Ok(Template { kind: Kind::Contact, space: DescriptorSpace::NONE, fingers })
    }
}

/// Twice a ten-print card's 14 images. It bounds the work that one file can cause.
const MAX_PRINTS_TRIED: usize = 28;

/// The positions taken so far. Unknown fingers may repeat.
#[derive(Default)]
struct Chosen(Vec<FingerPosition>);

impl Chosen {
    fn lacks(&self, position: FingerPosition) -> bool {
        let is_new = position == FingerPosition::Unknown || !self.0.contains(&position);
        is_new && self.0.len() < limits::MAX_FINGERS
    }

    fn add(&mut self, position: FingerPosition) -> bool {
        let lacked = self.lacks(position);
        self.0.extend(lacked.then_some(position));
        lacked
    }
}
