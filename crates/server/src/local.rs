//! A gallery in a data folder that no server is using, for imports and benchmarks.

use hoverprint_template::Template;

use crate::data::DataArguments;
use crate::decision::Decision;
use crate::evidence;
use crate::models::Models;
use crate::parameters::{DEFAULT_RETENTION_DAYS, DEMO_GALLERY};
use crate::problem::{Code, Result};
use crate::service::{EnrolOptions, Enrolled, Service};
use crate::store::{ApiKey, Scope};
use crate::values::{ConsentText, ErrorRate, GalleryName, Label, SubjectId};

pub struct LocalGallery {
    service: Service,
    key: ApiKey,
}

fn checked<T: TryFrom<String, Error = &'static str>>(text: &str) -> Result<T> {
    T::try_from(text.to_owned()).map_err(|rule| Code::InvalidRequest.because(rule))
}

impl LocalGallery {
    /// Creates the folder, its key and the gallery where they are missing.
    pub fn open(data: &DataArguments, gallery: &str) -> anyhow::Result<Self> {
        checked::<GalleryName>(gallery)?;
        let service = Service::open(data, Models::default(), gallery == DEMO_GALLERY)?;
        service.store.write(|tx| tx.ensure_gallery(gallery, DEFAULT_RETENTION_DAYS))?;
        let (id, gallery) = ("local".to_owned(), Some(gallery.to_owned()));
        Ok(Self { service, key: ApiKey { id, gallery, ..ApiKey::new("import", Scope::Backend) } })
    }

    /// Enrolments wait for each other and search on the rayon pool, so do not call this from it.
    pub fn enrol(
        &self,
        subject: &str,
        templates: Vec<Template>,
        options: &EnrolOptions,
    ) -> Result<Enrolled> {
        checked::<SubjectId>(subject)?;
        checked::<ConsentText>(&options.consent)?;
        options.display_name.as_deref().map(checked::<Label>).transpose()?;
        templates.iter().try_for_each(evidence::check)?;
        let access = self.service.access(&self.key, None)?;
        Ok(access.enrol(subject, templates, options, |_| Ok(()))?.0)
    }

    /// Searches as the server does, but counts and records nothing.
    pub fn identify(&self, templates: Vec<Template>) -> Result<Decision> {
        templates.iter().try_for_each(evidence::check)?;
        let probes = evidence::into_probes(templates);
        let access = self.service.access(&self.key, None)?;
        let scores = access.search(&probes, &[], ErrorRate::default())?;
        Ok(scores.decision(scores.sole_match()))
    }
}
