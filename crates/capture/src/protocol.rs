//! The messages between the page and the worker.

use glam::Vec2;
use hoverprint_template::Kind;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_wasm_bindgen::preserve;
use wasm_bindgen::JsValue;

/// A request's answer is the type that its comment names, or a [`crate::Problem`]. Before
/// answering `Start`, the worker posts numbers: the share of the networks that it has downloaded.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Loads the networks from the folder at the URL `assets`. Answers [`Started`].
    Start { assets: String, backend: BackendChoice },
    /// Finds the fingertips in an `ImageBitmap` or a `VideoFrame`.
    /// Answers [`crate::guidance::Sighting`].
    Look {
        #[serde(with = "preserve")]
        frame: JsValue,
    },
    /// Takes an `ImageBitmap`, a `VideoFrame` or an image file's `Blob`. Answers [`Extraction`].
    Extract {
        #[serde(with = "preserve")]
        source: JsValue,
        kind: Option<Kind>,
        pictures: bool,
    },
    /// From one worker to its partner: the later half of the fingers in an `ImageBitmap`. Answers
    /// their template.
    SecondHalf {
        #[serde(with = "preserve")]
        frame: JsValue,
        kind: Option<Kind>,
    },
    /// Answers a [`Similarity`] for each reference.
    Compare { probe: ByteBuf, references: Vec<ByteBuf> },
    /// Renders a simulated person's right index finger or, as a photo, the right `hand`'s four.
    /// Answers a [`Drawing`].
    Simulate { person: u32, kind: Kind, impression: u32, hand: bool },
    /// Runs the network at this index of `Network::ALL` on a `Float32Array`, for the benchmark.
    /// Answers [`Inferred`].
    Infer {
        network: usize,
        #[serde(with = "preserve")]
        input: JsValue,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackendChoice {
    /// WebGPU where it is real, right and faster; else the CPU.
    #[default]
    Auto,
    Cpu,
    /// WebGPU wherever it is right, even if it is emulated or slower.
    Webgpu,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Started {
    /// Why extraction runs on the CPU. `None` when it runs on WebGPU.
    pub gpu_refusal: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Extraction {
    pub template: ByteBuf,
    /// `cpu` or `webgpu`.
    pub backend: String,
    /// Each stage's name and milliseconds, in order.
    pub timings: Vec<(String, f64)>,
    pub pictures: Vec<Drawing>,
}

#[derive(Serialize)]
pub struct Inferred {
    pub backend: &'static str,
    /// A `Float32Array`.
    #[serde(with = "preserve")]
    pub output: JsValue,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Drawing {
    pub name: String,
    /// An `ImageData`.
    #[serde(with = "preserve")]
    pub pixels: JsValue,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Similarity {
    pub score: f32,
    /// The best finger's matched points, in the probe's canvas and the reference's.
    pub points: Vec<[Vec2; 2]>,
}
