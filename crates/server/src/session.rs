//! A capture session's state and rules, with no I/O.

use std::collections::HashSet;

use hoverprint_template::{DescriptorSpace, FingerPosition, Kind, Template};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decision::{Decision, Reason};
use crate::evidence;
use crate::handoff::{self, Handoff};
use crate::parameters::{
    DEFAULT_SESSION_TTL_S, MAX_SESSION_CAPTURES, MAX_SESSION_TTL_S, SESSION_TRIES,
};
use crate::problem::{Code, Result};
use crate::secret::random_id;
use crate::service::IfExists;
use crate::store::ApiKey;
use crate::values::{Base64, ConsentText, ErrorRate, GalleryName, Label, SubjectId, Time};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Enrol,
    Verify,
    Identify,
}

/// What the backend asks of a session.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub purpose: Purpose,
    /// Required, except to identify.
    pub subject: Option<SubjectId>,
    /// Your ID for this attempt. Repeating the request returns the same session.
    pub transaction_id: Label,
    pub gallery: Option<GalleryName>,
    /// Positions such as `right-index`. None means any.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub fingers: Vec<FingerPosition>,
    /// By default, all of `fingers`.
    pub min_fingers: Option<u8>,
    /// To enrol: how many captures must agree, from 1 to 3. By default 2 photos, or 1 print.
    pub captures: Option<u8>,
    /// `photo` (the default) or `contact`.
    #[schema(value_type = Option<String>)]
    pub kind: Option<Kind>,
    /// Whether the capture page offers a file picker. By default, only to enrol.
    pub allow_upload: Option<bool>,
    /// Turns the replay check off.
    #[serde(default)]
    pub allow_replay: bool,
    /// The name that a phone shows after a hand-off. By default, the page's origin.
    pub site: Option<Label>,
    /// From 1 to 3,600; 300 by default.
    pub ttl_s: Option<u32>,
    #[serde(default)]
    pub error_rate: ErrorRate,
    /// Required to enrol.
    pub consent: Option<ConsentText>,
    pub display_name: Option<Label>,
    #[serde(default)]
    pub if_exists: IfExists,
    /// True by default.
    pub duplicate_check: Option<bool>,
}

impl Terms {
    pub fn check(&self) -> Result<()> {
        let require = |holds, rule| Code::InvalidRequest.unless(holds, rule);
        let (is_enrolment, is_search) =
            (self.purpose == Purpose::Enrol, self.purpose == Purpose::Identify);
        require(self.subject.is_some() || is_search, "subject is required to enrol or verify")?;
        require(self.subject.is_none() || !is_search, "to identify, leave subject out")?;
        require(self.consent.is_some() || !is_enrolment, "consent is required to enrol")?;
        require(self.captures() == 1 || is_enrolment, "only an enrolment takes several captures")?;
        require((1..=MAX_SESSION_CAPTURES).contains(&self.captures()), "captures is 1 to 3")?;
        require((1..=MAX_SESSION_TTL_S).contains(&self.ttl_s()), "ttl_s is 1 to 3600")?;
        let known: HashSet<_> =
            self.fingers.iter().filter(|&&finger| finger != FingerPosition::Unknown).collect();
        require(known.len() == self.fingers.len(), "fingers are known positions, each once")?;
        let most = if known.is_empty() { FingerPosition::ALL.len() - 1 } else { known.len() };
        require((1..=most).contains(&self.min_fingers()), "min_fingers is 1 to the fingers' count")
    }

    pub fn captures(&self) -> u8 {
        let enrols_photos = self.purpose == Purpose::Enrol && self.kind() == Kind::Photo;
        self.captures.unwrap_or(if enrols_photos { 2 } else { 1 })
    }

    pub fn min_fingers(&self) -> usize {
        self.min_fingers.map_or(self.fingers.len().max(1), usize::from)
    }

    pub fn kind(&self) -> Kind {
        self.kind.unwrap_or(Kind::Photo)
    }

    fn ttl_s(&self) -> u32 {
        self.ttl_s.unwrap_or(DEFAULT_SESSION_TTL_S)
    }

    /// Returns the capture if it is the evidence that the session asks for.
    pub fn admit(&self, bytes: &[u8], space: DescriptorSpace) -> Result<Template> {
        let mut capture = decode_capture(bytes, self.kind(), space)?;
        if let ([finger], [asked]) = (&mut capture.fingers[..], &self.fingers[..])
            && finger.position == FingerPosition::Unknown
        {
            finger.position = *asked;
        }
        let shown: HashSet<_> = capture.fingers.iter().map(|finger| finger.position).collect();
        let are_asked = shown.len() == capture.fingers.len()
            && shown.iter().all(|position| self.fingers.contains(position));
        let rule = "the capture holds fingers that the session did not ask for";
        Code::WrongFingers.unless(self.fingers.is_empty() || are_asked, rule)?;
        evidence::require_different_fingers(&capture)?;
        let (count, least) = (capture.fingers.len(), self.min_fingers());
        let rule = format!("the session needs {least} fingers; the capture holds {count}");
        Code::WrongFingers.unless(count >= least, rule)?;
        Ok(capture)
    }
}

/// Reads what a browser sent, which must come from the models that this server uses.
pub fn decode_capture(bytes: &[u8], kind: Kind, space: DescriptorSpace) -> Result<Template> {
    let outdated = || Code::OutdatedClient.because("the page is out of date; reload it");
    let capture = Template::decode(bytes).map_err(|error| match error {
        hoverprint_template::TemplateError::UnknownVersion(_) => outdated(),
        other => other.into(),
    })?;
    if capture.space != space {
        return Err(outdated());
    }
    let rule = format!("expected a {kind:?} template").to_lowercase();
    Code::WrongKind.unless(capture.kind == kind, rule)?;
    evidence::check(&capture)?;
    Ok(capture)
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum CaptureStatus {
    Done,
    Retry,
    Failed,
}

/// All that a browser learns.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    pub status: CaptureStatus,
    pub captures_left: u8,
    pub tries_left: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub opener: ApiKey,
    pub gallery: String,
    pub terms: Terms,
    pub expires_at: Time,
    /// `Retry` for as long as the session is open.
    pub progress: Answer,
    /// By the digest of the bytes that got them.
    pub answers: Vec<(String, Answer)>,
    /// An enrolment's captures so far.
    pub pending: Vec<Base64>,
    pub reason: Option<Reason>,
    pub decision: Option<Decision>,
    pub redeemed: bool,
    pub handoff: Option<Handoff>,
}

impl Session {
    pub fn new(opener: ApiKey, gallery: String, terms: Terms) -> Self {
        Self {
            id: random_id(),
            opener,
            gallery,
            // The clock is rounded down, so one more second keeps the promise.
            expires_at: Time::now().plus_s(i64::from(terms.ttl_s()) + 1),
            progress: Answer {
                status: CaptureStatus::Retry,
                captures_left: terms.captures(),
                tries_left: SESSION_TRIES,
            },
            terms,
            answers: Vec::new(),
            pending: Vec::new(),
            reason: None,
            decision: None,
            redeemed: false,
            handoff: None,
        }
    }

    /// Whom the session is about, or whom it identified.
    pub fn subject(&self) -> Option<&str> {
        self.terms.subject.as_deref().or_else(|| self.decision.as_ref()?.subject.as_deref())
    }

    pub fn handoff(&mut self) -> Result<&mut Handoff> {
        self.handoff.as_mut().ok_or_else(handoff::missing)
    }

    pub fn has_expired(&self) -> bool {
        self.expires_at <= Time::now()
    }

    pub fn require_unspent(&self) -> Result<()> {
        let is_open = self.progress.status == CaptureStatus::Retry;
        Code::TokenSpent.unless(is_open, "the session has ended; open a new one")
    }

    pub fn succeed(&mut self) {
        self.progress = Answer { status: CaptureStatus::Done, captures_left: 0, ..self.progress };
        self.reason = None;
        self.pending.clear();
    }

    pub fn lose_try(&mut self, reason: Reason) {
        let can_do_better =
            matches!(reason, Reason::NoMatch | Reason::Ambiguous | Reason::CapturesDisagree);
        self.progress.tries_left = if can_do_better { self.progress.tries_left - 1 } else { 0 };
        self.reason = Some(reason);
        if self.progress.tries_left == 0 {
            self.progress.status = CaptureStatus::Failed;
            self.pending.clear();
        }
    }
}
