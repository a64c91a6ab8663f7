//! Values that are checked as they are parsed, so that the rest of the crate can trust them.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::parameters::{DEFAULT_ERROR_RATE, DEFAULT_PAGE, MAX_PAGE};

macro_rules! text {
    ($name:ident, $max:literal, $allowed:expr, $rule:literal) => {
        #[doc = $rule]
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                let fits = !text.trim().is_empty() && text.chars().count() <= $max;
                if fits && $allowed(text.as_str()) { Ok(Self(text)) } else { Err($rule) }
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    };
}

fn is_one_line(text: &str) -> bool {
    !text.contains(char::is_control)
}

fn is_slug(text: &str) -> bool {
    text.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_'))
}

/// HTTP clients resolve dot segments, so such a subject could never be erased.
fn fits_in_a_path(text: &str) -> bool {
    is_one_line(text) && !matches!(text, "." | "..")
}

text!(Label, 256, is_one_line, "expected 1 to 256 characters on one line");
text!(SubjectId, 256, fits_in_a_path, "a subject is 1 to 256 characters on one line, not . or ..");
text!(GalleryName, 64, is_slug, "a gallery's name is 1 to 64 of a-z, 0-9, - and _");
text!(ConsentText, 20_000, |_| true, "consent is a text of 1 to 20,000 characters");

/// The accepted chance of a false match in one request, from 1e-12 to 0.01.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "f64")]
pub struct ErrorRate(f64);

impl Default for ErrorRate {
    fn default() -> Self {
        Self(DEFAULT_ERROR_RATE)
    }
}

impl TryFrom<f64> for ErrorRate {
    type Error = &'static str;

    fn try_from(rate: f64) -> Result<Self, Self::Error> {
        (1e-12..=0.01).contains(&rate).then_some(Self(rate)).ok_or("expected 1e-12 to 0.01")
    }
}

impl ErrorRate {
    pub fn threshold(self, comparisons: usize) -> f32 {
        hoverprint_matcher::threshold_for(self.0, comparisons.max(1))
    }
}

/// How many items to return: 1 to 1,000, and 100 by default.
#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(try_from = "u32")]
pub struct PageSize(u32);

impl Default for PageSize {
    fn default() -> Self {
        Self(DEFAULT_PAGE)
    }
}

impl TryFrom<u32> for PageSize {
    type Error = &'static str;

    fn try_from(size: u32) -> Result<Self, Self::Error> {
        (1..=MAX_PAGE).contains(&size).then_some(Self(size)).ok_or("expected 1 to 1000")
    }
}

impl PageSize {
    pub fn get(self) -> u32 {
        self.0
    }
}

/// Bytes, as standard base64.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, format = Byte)]
pub struct Base64(pub Vec<u8>);

impl TryFrom<String> for Base64 {
    type Error = String;

    fn try_from(mut text: String) -> Result<Self, Self::Error> {
        // The `base64` command wraps its lines.
        text.retain(|letter| !letter.is_ascii_whitespace());
        BASE64_STANDARD.decode(text).map(Self).map_err(|error| format!("not base64: {error}"))
    }
}

impl From<Base64> for String {
    fn from(bytes: Base64) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

/// A moment, in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub Timestamp);

impl Time {
    /// In whole seconds, as the store keeps it.
    pub fn now() -> Self {
        Self::from_unix_s(Timestamp::now().as_second())
    }

    pub fn from_unix_s(seconds: i64) -> Self {
        Self(Timestamp::UNIX_EPOCH + SignedDuration::from_secs(seconds))
    }

    pub fn unix_s(self) -> i64 {
        self.0.as_second()
    }

    pub fn plus_s(self, seconds: i64) -> Self {
        Self::from_unix_s(self.unix_s() + seconds)
    }
}
