//! Fingerprint recognition with an ordinary camera. An [`Extractor`] turns a photo or a scanner
//! print into a [`Template`], and [`compare`] scores two templates.
//!
//! ```
//! use hoverprint::{DEFAULT_THRESHOLD, Extractor, Template, compare};
//! # use hoverprint::template::FingerPosition::RightIndex;
//! # let file = |image: image::DynamicImage| {
//! #     let mut file = std::io::Cursor::new(Vec::new());
//! #     image.write_to(&mut file, image::ImageFormat::Bmp).map(|()| file.into_inner())
//! # };
//! # let [person, other] = [1, 2].map(hoverprint_simulate::Person::new);
//! # let photo = file(person.photo(RightIndex, 1).into())?;
//! # let scan = file(person.scan(RightIndex, 1).into())?;
//! # let strangers_scan = file(other.scan(RightIndex, 1).into())?;
//!
//! let extractor = Extractor::new();
//! let stored: Vec<u8> = extractor.template(&scan)?.encode()?;
//!
//! let probe = extractor.template(&photo)?;
//! assert!(compare(&probe, &Template::decode(&stored)?).score >= DEFAULT_THRESHOLD);
//! assert!(compare(&probe, &extractor.template(&strangers_scan)?).score < DEFAULT_THRESHOLD);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A score is −10·log₁₀ of the false-match rate. A search makes many comparisons, and needs a
//! higher threshold:
//!
//! ```
//! assert_eq!(hoverprint::threshold_for(0.0001, 1000), 70.0);
//! ```
//!
//! Every error has a sentence for people and a code for programs:
//!
//! ```
//! let error = hoverprint::Extractor::new().template(b"no image").unwrap_err();
//! assert_eq!(error.code(), "unknown-format");
//! ```

mod extractor;
mod models;

pub use extract::{ExtractError, Options, Picture};
pub use extractor::{Extractor, picture_of};
pub use matcher::{Comparison, DEFAULT_THRESHOLD, compare, threshold_for};
pub use models::{ModelError, ModelFiles};
pub use template::{Kind, Template};
pub use {
    hoverprint_extract as extract, hoverprint_formats as formats, hoverprint_matcher as matcher,
    hoverprint_template as template,
};
