//! The service's one error type, with the stable codes of `docs/http-api.md`.

use std::fmt::Display;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

macro_rules! codes {
    ($($variant:ident $status:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Code { $($variant,)* }

        impl Code {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn status(self) -> u16 {
                match self { $(Self::$variant => $status,)* }
            }
        }
    };
}

codes! {
    InvalidRequest 400 "invalid-request",
    MissingCredential 401 "missing-credential",
    InvalidCredential 401 "invalid-credential",
    TokenExpired 401 "token-expired",
    TokenSpent 401 "token-spent",
    WrongScope 403 "wrong-scope",
    ForeignOrigin 403 "foreign-origin",
    NotFound 404 "not-found",
    GalleryNotFound 404 "gallery-not-found",
    SubjectNotFound 404 "subject-not-found",
    SessionNotFound 404 "session-not-found",
    HandoffNotFound 404 "handoff-not-found",
    MethodNotAllowed 405 "method-not-allowed",
    Timeout 408 "timeout",
    SubjectExists 409 "subject-exists",
    Duplicate 409 "duplicate",
    TooManyCaptures 409 "too-many-captures",
    OutdatedClient 409 "outdated-client",
    TransactionReused 409 "transaction-reused",
    SessionOpen 409 "session-open",
    SessionMismatch 409 "session-mismatch",
    AlreadyRedeemed 409 "already-redeemed",
    HandoffClaimed 409 "handoff-claimed",
    HandoffUnconfirmed 409 "handoff-unconfirmed",
    WrongConfirmation 409 "wrong-confirmation",
    TooLarge 413 "too-large",
    UnsupportedMediaType 415 "unsupported-media-type",
    InvalidTemplate 422 "invalid-template",
    InvalidImage 422 "invalid-image",
    PoorImage 422 "poor-image",
    WrongFingers 422 "wrong-fingers",
    WrongKind 422 "wrong-kind",
    FingerNotEnrolled 422 "finger-not-enrolled",
    Throttled 429 "throttled",
    FailureBudgetSpent 429 "failure-budget-spent",
    RateLimited 429 "rate-limited",
    Internal 500 "internal",
    Busy 503 "busy",
    StorageFull 507 "storage-full",
}

#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub code: Code,
    pub detail: String,
    pub retry_after_s: Option<i64>,
}

impl Code {
    pub(crate) fn because(self, detail: impl Display) -> Problem {
        Problem { code: self, detail: detail.to_string(), retry_after_s: None }
    }

    pub(crate) fn unless(self, holds: bool, detail: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.because(detail)) }
    }
}

impl Problem {
    pub(crate) fn retry_after(self, seconds: i64) -> Self {
        Self { retry_after_s: Some(seconds.max(1)), ..self }
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        Code::Internal.because(cause)
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => Code::StorageFull.because(error),
            _ => Self::internal(error),
        }
    }
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        // The error's own text may quote the record.
        Self::internal(format!("a stored record is unreadable: {:?}", error.classify()))
    }
}

impl From<hoverprint_template::TemplateError> for Problem {
    fn from(error: hoverprint_template::TemplateError) -> Self {
        Code::InvalidTemplate.because(error)
    }
}
