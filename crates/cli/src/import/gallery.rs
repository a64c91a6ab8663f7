//! Where an import's templates go.

use anyhow::bail;
use hoverprint_server::{EnrolOptions, Enrolled, IfExists, LocalGallery};
use hoverprint_template::Template;

use super::remote::RemoteGallery;

pub enum Gallery {
    Local(Box<LocalGallery>),
    Remote(RemoteGallery),
    DryRun,
}

pub struct Enrolment<'a> {
    pub subject: &'a str,
    pub templates: Vec<Template>,
    pub consent: &'a str,
    pub display_name: Option<&'a str>,
    pub if_exists: IfExists,
    pub duplicate_check: bool,
}

pub enum Answer {
    New,
    /// The subject was there before, and now has these templates.
    Known,
    Refused(String),
}

impl Answer {
    /// A problem with the key, the disk or the server would meet every subject, so it is an error.
    pub fn of_problem(status: u16, detail: &str) -> anyhow::Result<Self> {
        match status {
            400 | 409 | 413 | 422 => Ok(Self::Refused(detail.to_owned())),
            _ => bail!("the import stopped, and can be run again: {detail}"),
        }
    }
}

impl Gallery {
    pub fn enrol(&self, enrolment: Enrolment) -> anyhow::Result<Answer> {
        let local = match self {
            Self::Local(local) => local,
            Self::Remote(remote) => return remote.enrol(&enrolment),
            Self::DryRun => return Ok(Answer::New),
        };
        let options = EnrolOptions {
            consent: enrolment.consent.to_owned(),
            display_name: enrolment.display_name.map(str::to_owned),
            if_exists: enrolment.if_exists,
            duplicate_check: enrolment.duplicate_check,
            expires_at: None,
        };
        match local.enrol(enrolment.subject, enrolment.templates, &options) {
            Ok(Enrolled::Created) => Ok(Answer::New),
            Ok(Enrolled::Updated | Enrolled::Unchanged) => Ok(Answer::Known),
            Err(problem) => Answer::of_problem(problem.code.status(), &problem.detail),
        }
    }
}
