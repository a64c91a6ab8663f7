//! The pipeline, off the main thread. Pixels come in here and go no further.

mod backend;
mod frame;
pub mod gpu;
mod models;
mod partner;
mod pixels;
mod recorder;

use std::cell::RefCell;
use std::rc::Rc;

use hoverprint_extract::{
    ExtractError, Inference, Network, Options, extract, extract_share, find_fingertips,
};
use hoverprint_simulate::{Hand, Person};
use hoverprint_template::{FingerPosition, Kind, Template};
use image::buffer::ConvertBuffer;
use js_sys::Float32Array;
use serde::Serialize;
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;

use crate::guidance::{Outline, Sighting};
use crate::protocol::{Drawing, Extraction, Inferred, Request, Similarity, Started};
use crate::{Problem, js};
use backend::Backend;
pub use models::Models;
use recorder::Recorder;

thread_local! {
    static BACKEND: RefCell<Option<Rc<Backend>>> = const { RefCell::new(None) };
}

/// Answers one [`Request`] with `{Ok: answer}` or `{Err: problem}`.
pub async fn answer(request: JsValue) -> Result<JsValue, JsValue> {
    match serde_wasm_bindgen::from_value(request)? {
        Request::Start { assets, backend } => {
            let report =
                |share: f64| drop(js::call(&js_sys::global(), "postMessage", &[&share.into()]));
            reply(Backend::start(&assets, backend, report).await.map(|(backend, gpu_refusal)| {
                BACKEND.set(Some(Rc::new(backend)));
                Started { gpu_refusal }
            }))
        }
        Request::Look { frame } => reply(look(frame).await),
        Request::Extract { source, kind, pictures } => {
            reply(extraction(source, kind, pictures).await)
        }
        Request::SecondHalf { frame, kind } => reply(second_half(frame, kind).await),
        Request::Compare { probe, references } => reply(compare(&probe, &references)),
        Request::Simulate { person, kind, impression, hand } => {
            reply(simulate(person, kind, impression, hand))
        }
        Request::Infer { network, input } => reply(infer(network, input).await),
    }
}

fn reply(result: Result<impl Serialize, Problem>) -> Result<JsValue, JsValue> {
    Ok(serde_wasm_bindgen::to_value(&result)?)
}

fn backend() -> Result<Rc<Backend>, Problem> {
    let backend = BACKEND.with_borrow(Clone::clone);
    backend.ok_or_else(|| Problem::new("worker-failed", "the networks are not loaded"))
}

impl From<ExtractError> for Problem {
    fn from(error: ExtractError) -> Self {
        Self::new(error.code(), error)
    }
}

/// Always on the CPU: the segmenter is small, and this keeps guidance clear of a GPU's stalls.
async fn look(frame: JsValue) -> Result<Sighting, Problem> {
    let preview = pixels::preview(&frame)?;
    let fingertips = find_fingertips(&backend()?.cpu, &preview.picture).await?;
    if backend()?.is_on_cpu() {
        Rc::clone(&backend()?.partner).notice(fingertips.len());
    }
    let outlines = fingertips.iter().map(|tip| Outline {
        centre: tip.centre / preview.scale,
        direction: tip.direction,
        width_px: tip.width_px / preview.scale,
    });
    let (frame_px, brightness) = (preview.frame_px, preview.brightness);
    Ok(Sighting { frame_px, brightness, fingertips: outlines.collect() })
}

async fn extraction(
    source: JsValue,
    kind: Option<Kind>,
    pictures: bool,
) -> Result<Extraction, Problem> {
    let backend = backend()?;
    let mut recorder = Recorder::new(pictures);
    let source = pixels::release_video_frame(source).await?;
    // The stage viewer wants every finger's pictures from this worker.
    let shared = if pictures { None } else { backend.partner.wants(&source).await };
    let picture = pixels::read(source).await?;
    recorder.lap("read");
    let options = Options { kind, ..Options::default() };
    let template = match shared {
        Some(frame) => {
            backend.partner.extract(frame, &*backend, &picture, &options, &mut recorder).await?
        }
        None => extract(&*backend, &picture, &options, &mut recorder).await?,
    };
    Ok(Extraction {
        template: template.encode()?.into(),
        backend: backend.name().to_owned(),
        timings: recorder.timings,
        pictures: recorder.pictures,
    })
}

async fn second_half(frame: JsValue, kind: Option<Kind>) -> Result<ByteBuf, Problem> {
    let (picture, options) = (pixels::read(frame).await?, Options { kind, ..Options::default() });
    let half = extract_share(&*backend()?, &picture, &options, partner::SECOND_HALF, &mut ()).await;
    Ok(half?.encode()?.into())
}

fn compare(probe: &[u8], references: &[ByteBuf]) -> Result<Vec<Similarity>, Problem> {
    let probe = Template::decode(probe)?;
    let similarity = |reference| {
        let comparison = hoverprint_matcher::compare(&probe, &Template::decode(reference)?);
        let best = comparison.fingers.into_iter().max_by(|a, b| a.score.total_cmp(&b.score));
        let points = best.map(|finger| finger.points).unwrap_or_default();
        Ok(Similarity { score: comparison.score, points })
    };
    references.iter().map(|bytes| bytes.as_slice()).map(similarity).collect()
}

async fn infer(network: usize, input: JsValue) -> Result<Inferred, Problem> {
    let (backend, input) = (backend()?, Float32Array::new(&input).to_vec());
    let output = backend.run(Network::ALL[network], input).await.map_err(ExtractError::from)?;
    Ok(Inferred { output: Float32Array::from(output.as_slice()).into(), backend: backend.name() })
}

fn simulate(person: u32, kind: Kind, impression: u32, hand: bool) -> Result<Drawing, Problem> {
    let (person, finger) = (Person::new(person.into()), FingerPosition::RightIndex);
    match kind {
        Kind::Photo if hand => {
            pixels::drawing("hand", &person.hand_photo(Hand::Right, impression.into()))
        }
        Kind::Photo => pixels::drawing("photo", &person.photo(finger, impression.into())),
        Kind::Contact => {
            pixels::drawing("print", &person.scan(finger, impression.into()).convert())
        }
    }
}
