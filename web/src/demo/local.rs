//! A gallery in the browser's own storage, for static hosts. The worker does the matching.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::ready;
use std::rc::Rc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hoverprint_capture::browser::Engine;
use hoverprint_capture::{Problem, js};
use hoverprint_matcher::{DEFAULT_THRESHOLD, threshold_for};
use hoverprint_template::Kind;
use leptos::prelude::window;
use web_sys::Storage;

use super::gallery::{Attempt, CONSENT, Decision, DemoSession, Gallery, transaction_id};
use crate::http::Server;
use crate::session::{Answer, Pending, Purpose, Session, Status, Terms};

const STORED_GALLERY: &str = "hoverprint-gallery";
const ERROR_RATE: f64 = 1e-4;
const TRIES: usize = 3;

/// Each subject's templates, in base64.
type Records = BTreeMap<String, Vec<String>>;

#[derive(Clone)]
pub struct LocalGallery(pub Engine);

fn storage() -> Result<Storage, Problem> {
    let storage = window().local_storage().map_err(js::problem("storage"))?;
    storage.ok_or_else(|| Problem::new("storage", "the browser's storage is turned off"))
}

fn records() -> Result<Records, Problem> {
    let text = storage()?.get_item(STORED_GALLERY).map_err(js::problem("storage"))?;
    serde_json::from_str(text.as_deref().unwrap_or("{}")).map_err(|e| Problem::new("storage", e))
}

fn change(edit: impl FnOnce(&mut Records)) -> Result<(), Problem> {
    let mut records = records()?;
    edit(&mut records);
    let text = serde_json::json!(records).to_string();
    storage()?.set_item(STORED_GALLERY, &text).map_err(js::problem("storage"))
}

fn decoded(templates: &[String]) -> Vec<Vec<u8>> {
    templates.iter().map(|text| BASE64_STANDARD.decode(text).unwrap_or_default()).collect()
}

impl Gallery for LocalGallery {
    fn place(&self) -> &'static str {
        "in this browser"
    }

    fn subjects(&self) -> Pending<'_, Vec<String>> {
        Box::pin(ready(records().map(|records| records.into_keys().collect())))
    }

    fn templates<'a>(&'a self, subject: &'a str) -> Pending<'a, Vec<Vec<u8>>> {
        Box::pin(async { Ok(decoded(&records()?.remove(subject).unwrap_or_default())) })
    }

    fn enrol<'a>(&'a self, subject: &'a str, template: &'a [u8]) -> Pending<'a, ()> {
        let template = BASE64_STANDARD.encode(template);
        Box::pin(ready(change(|records| {
            let templates = records.entry(subject.to_owned()).or_default();
            if !templates.contains(&template) {
                templates.push(template);
            }
        })))
    }

    fn erase<'a>(&'a self, subject: &'a str) -> Pending<'a, ()> {
        Box::pin(ready(change(|records| drop(records.remove(subject)))))
    }

    fn open(&self, attempt: Attempt) -> Pending<'_, Rc<dyn DemoSession>> {
        let session = LocalSession {
            gallery: self.clone(),
            attempt,
            tries_left: Cell::new(TRIES),
            captures: RefCell::default(),
            decision: RefCell::default(),
        };
        Box::pin(ready(Ok(Rc::new(session) as Rc<dyn DemoSession>)))
    }
}

struct LocalSession {
    gallery: LocalGallery,
    attempt: Attempt,
    tries_left: Cell<usize>,
    captures: RefCell<Vec<Vec<u8>>>,
    decision: RefCell<Option<Decision>>,
}

impl LocalSession {
    /// The best score, or `None` against nothing.
    async fn score(&self, probe: &[u8], references: Vec<Vec<u8>>) -> Result<Option<f32>, Problem> {
        let similarities = self.gallery.0.compare(probe.to_vec(), references).await?;
        Ok(similarities.iter().map(|similarity| similarity.score).reduce(f32::max))
    }

    /// Whether the capture agrees with the earlier ones. The last one stores them all.
    async fn enrol(&self, template: &[u8]) -> Result<bool, Problem> {
        let earlier = self.captures.borrow().clone();
        if self.score(template, earlier).await?.is_some_and(|score| score < DEFAULT_THRESHOLD) {
            return Ok(false);
        }
        self.captures.borrow_mut().push(template.to_vec());
        let captures = self.captures.borrow().clone();
        if captures.len() == self.attempt.captures {
            for capture in captures {
                self.gallery
                    .enrol(self.attempt.subject.as_deref().unwrap_or_default(), &capture)
                    .await?;
            }
        }
        Ok(true)
    }

    async fn recognise(&self, template: &[u8]) -> Result<bool, Problem> {
        let mut records = records()?;
        records.retain(|name, _| self.attempt.subject.as_ref().is_none_or(|wanted| wanted == name));
        let threshold = threshold_for(ERROR_RATE, records.values().flatten().count().max(1));
        let mut scores = Vec::new();
        for (name, templates) in records {
            scores.push((self.score(template, decoded(&templates)).await?.unwrap_or(0.0), name));
        }
        let is_match = scores.iter().filter(|(score, _)| *score >= threshold).count() == 1;
        let (score, subject) = scores.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unzip();
        let subject = subject.filter(|_| is_match);
        self.decision.replace(Some(Decision { is_match, subject, score, threshold }));
        Ok(is_match)
    }
}

impl Session for LocalSession {
    fn terms(&self) -> Pending<'_, Terms> {
        let Attempt { purpose, captures, .. } = self.attempt;
        Box::pin(ready(Ok(Terms {
            purpose,
            transaction_id: transaction_id(),
            consent: (purpose == Purpose::Enrol).then(|| CONSENT.to_owned()),
            fingers: Vec::new(),
            min_fingers: 1,
            captures,
            captures_left: captures,
            kind: Kind::Photo,
            allow_upload: true,
            phone_origin: None,
        })))
    }

    fn submit<'a>(&'a self, template: &'a [u8]) -> Pending<'a, Answer> {
        Box::pin(async {
            let is_enrolment = self.attempt.purpose == Purpose::Enrol;
            let passed = if is_enrolment {
                self.enrol(template).await?
            } else {
                self.recognise(template).await?
            };
            self.tries_left.update(|tries| tries - usize::from(!passed));
            let captures_left = self.attempt.captures - self.captures.borrow().len();
            let status = match (passed, self.tries_left.get()) {
                (true, _) if !is_enrolment || captures_left == 0 => Status::Done,
                (_, 0) => Status::Failed,
                _ => Status::Retry,
            };
            Ok(Answer { status, captures_left })
        })
    }

    fn server(&self) -> Option<&Server> {
        None
    }
}

impl DemoSession for LocalSession {
    fn decision(&self) -> Pending<'_, Option<Decision>> {
        Box::pin(ready(Ok(self.decision.borrow().clone())))
    }
}
