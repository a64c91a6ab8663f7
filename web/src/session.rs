//! A capture session: what it asks for, and where its templates go.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use gloo_net::http::Method;
use hoverprint_capture::Problem;
use hoverprint_template::{FingerPosition, Kind};
use serde::{Deserialize, Serialize};

use crate::http::{Body, Server};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Enrol,
    Verify,
    Identify,
}

impl Purpose {
    pub fn code(self) -> &'static str {
        match self {
            Self::Enrol => "enrol",
            Self::Verify => "verify",
            Self::Identify => "identify",
        }
    }
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Terms {
    pub purpose: Purpose,
    pub transaction_id: String,
    pub consent: Option<String>,
    pub fingers: Vec<FingerPosition>,
    pub min_fingers: usize,
    pub captures: usize,
    pub captures_left: usize,
    pub kind: Kind,
    pub allow_upload: bool,
    /// Where a phone reaches the server, if not where this page does.
    pub phone_origin: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Done,
    Retry,
    Failed,
}

#[derive(Deserialize)]
pub struct Answer {
    pub status: Status,
    pub captures_left: usize,
}

pub type Pending<'a, T> = LocalBoxFuture<'a, Result<T, Problem>>;

pub trait Session {
    fn terms(&self) -> Pending<'_, Terms>;

    /// Safe to repeat with the same template.
    fn submit<'a>(&'a self, template: &'a [u8]) -> Pending<'a, Answer>;

    /// The server through which a phone can take over, if the session has one.
    fn server(&self) -> Option<&Server>;
}

/// With a session's token as its credential.
impl Session for Server {
    fn terms(&self) -> Pending<'_, Terms> {
        self.get("capture").boxed_local()
    }

    fn submit<'a>(&'a self, template: &'a [u8]) -> Pending<'a, Answer> {
        self.call(Method::POST, "capture", Body::Template(template)).boxed_local()
    }

    fn server(&self) -> Option<&Server> {
        Some(self)
    }
}
