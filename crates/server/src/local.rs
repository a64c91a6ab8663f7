//! A gallery reached without a server, for imports and benchmarks.

use std::fs::File;

use hoverprint_template::Template;

use crate::data::DataArguments;
use crate::evidence;
use crate::models::Models;
use crate::parameters::{DEFAULT_RETENTION_DAYS, DEMO_GALLERY};
use crate::problem::{Code, Result};
use crate::service::{EnrolOptions, Enrolled, IfExists, Service};
use crate::store::ApiKey;
use crate::values::{ConsentText, GalleryName, Label, SubjectId};

pub struct LocalGallery {
    service: Service,
    key: ApiKey,
    _folder: File,
}

fn checked<T: TryFrom<String, Error = &'static str>>(text: &str) -> Result<T> {
    T::try_from(text.to_owned()).map_err(|rule| Code::InvalidRequest.because(rule))
}

impl LocalGallery {
    /// Creates the folder, its key and the gallery where they are missing.
    pub fn open(data: &DataArguments, gallery: &str) -> anyhow::Result<Self> {
        checked::<GalleryName>(gallery)?;
        let _folder = data.share()?;
        let service = Service::open(data, Models::default(), gallery == DEMO_GALLERY)?;
        service.store.write(|tx| tx.ensure_gallery(gallery, DEFAULT_RETENTION_DAYS))?;
        let key = ApiKey { gallery: Some(gallery.to_owned()), ..ApiKey::local("import") };
        Ok(Self { service, key, _folder })
    }

    /// A duplicate check searches on the rayon pool, so do not call this from it.
    pub fn enrol(
        &self,
        subject: &str,
        templates: Vec<Template>,
        options: &EnrolOptions,
    ) -> Result<Enrolled> {
        check(subject, &templates, options)?;
        let access = self.service.access(&self.key, None)?;
        Ok(access.enrol(subject, templates, options, |_| Ok(()))?.0)
    }

    /// Enrols all or none, in one transaction and with no duplicate check.
    pub fn load(
        &self,
        subjects: impl IntoIterator<Item = (String, Vec<Template>)>,
        consent: &str,
    ) -> Result<()> {
        let options = EnrolOptions {
            consent: consent.to_owned(),
            display_name: None,
            if_exists: IfExists::Refuse,
            duplicate_check: false,
            expires_at: None,
        };
        let access = self.service.access(&self.key, None)?;
        self.service.store.write(|tx| {
            subjects.into_iter().try_for_each(|(subject, templates)| {
                check(&subject, &templates, &options)?;
                access.enrol_in(tx, &subject, &evidence::combine(templates), &options).map(drop)
            })
        })
    }
}

fn check(subject: &str, templates: &[Template], options: &EnrolOptions) -> Result<()> {
    checked::<SubjectId>(subject)?;
    checked::<ConsentText>(&options.consent)?;
    options.display_name.as_deref().map(checked::<Label>).transpose()?;
    templates.iter().try_for_each(evidence::check)
}
