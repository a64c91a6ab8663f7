//! What the demo needs of a gallery.

use std::rc::Rc;

use crate::session::{Pending, Purpose, Session};

pub const CONSENT: &str = "This demo makes a template of your fingerprint and keeps it in the \
    gallery shown on this page, until you erase it. A template is biometric data. No picture of \
    your finger is stored or sent.";

pub struct Attempt {
    pub purpose: Purpose,
    pub subject: Option<String>,
    pub captures: usize,
}

#[derive(Clone, PartialEq, serde::Deserialize)]
pub struct Decision {
    #[serde(rename = "match")]
    pub is_match: bool,
    pub subject: Option<String>,
    pub score: Option<f32>,
    pub threshold: f32,
}

/// The demo plays the portal's backend too, so unlike a real page it learns the decision.
pub trait DemoSession: Session {
    fn decision(&self) -> Pending<'_, Option<Decision>>;
}

pub trait Gallery {
    fn place(&self) -> &'static str;
    fn subjects(&self) -> Pending<'_, Vec<String>>;
    fn templates<'a>(&'a self, subject: &'a str) -> Pending<'a, Vec<Vec<u8>>>;
    /// Adds to what the subject has.
    fn enrol<'a>(&'a self, subject: &'a str, template: &'a [u8]) -> Pending<'a, ()>;
    fn erase<'a>(&'a self, subject: &'a str) -> Pending<'a, ()>;
    fn open(&self, attempt: Attempt) -> Pending<'_, Rc<dyn DemoSession>>;
}

pub fn transaction_id() -> String {
    format!("demo-{}", js_sys::Date::now())
}
