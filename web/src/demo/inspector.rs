//! Shows what the last capture went through: each stage, its time, and the match.

use glam::Vec2;
use hoverprint_capture::browser::Capture;
use hoverprint_capture::js;
use hoverprint_capture::protocol::Drawing;
use leptos::html::Canvas;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::ImageData;

use super::actions::{Demo, Verdict};

/// More lines than this hide each other.
const DRAWN_PAIRS: usize = 24;

pub fn inspector(demo: Demo) -> impl IntoView {
    move || {
        let capture = demo.capture.get()?;
        let pictures = capture.extraction.pictures.iter().map(picture).collect_view();
        Some(view! {
            <section class="card inspector">
                <div class="card-heading">
                    <h2>"Inside the last capture"</h2>
                    {move || demo.verdict.get().map(|verdict| decision(&verdict))}
                </div>
                <div class="stages">
                    {pictures}
                    {move || demo.verdict.get().and_then(|verdict| matched_points(&verdict.points))}
                </div>
                {facts(&capture, demo.engine.get_value().gpu_refusal())}
            </section>
        })
    }
}

fn decision(Verdict { decision, .. }: &Verdict) -> impl IntoView + use<> {
    let outcome = match &decision.subject {
        Some(subject) if decision.is_match => format!("Matches {subject}"),
        _ => "No match".to_owned(),
    };
    let (score, threshold) = (decision.score.unwrap_or(0.0), decision.threshold);
    view! {
        <p class="verdict" role="status" data-match=decision.is_match.to_string()>
            <strong>{outcome}</strong>
            {format!(" · score {score:.0}, {threshold:.0} needed")}
        </p>
    }
}

fn picture(drawing: &Drawing) -> impl IntoView + use<> {
    let pixels: ImageData = drawing.pixels.clone().unchecked_into();
    let (width, height, canvas) = (pixels.width(), pixels.height(), NodeRef::<Canvas>::new());
    canvas.on_load(move |canvas| {
        let (context, zero) = (canvas.get_context("2d").ok().flatten(), JsValue::from(0));
        js::call(&context.into(), "putImageData", &[&pixels, &zero, &zero]).ok();
    });
    view! {
        <figure>
            <canvas node_ref=canvas width=width height=height></canvas>
            <figcaption>{drawing.name.trim_start_matches("finger-1-").replace('-', " ")}</figcaption>
        </figure>
    }
}

/// The capture's points on the left, and the enrolled finger's on the right.
fn matched_points(pairs: &[[Vec2; 2]]) -> Option<impl IntoView + use<>> {
    let low = pairs.iter().flatten().copied().reduce(Vec2::min)? - 12.0;
    let size = pairs.iter().flatten().copied().reduce(Vec2::max)? + 12.0 - low;
    let shift = Vec2::new(1.15 * size.x, 0.0);
    let placed = pairs.iter().map(|[probe, mate]| (probe - low, mate - low + shift));
    let dots = placed.clone().map(|(a, b)| format!("M{} {}h0M{} {}h0", a.x, a.y, b.x, b.y));
    let lines = placed.step_by(pairs.len().div_ceil(DRAWN_PAIRS));
    let lines = lines.map(|(a, b)| format!("M{} {}L{} {}", a.x, a.y, b.x, b.y));
    let (dots, lines): (String, String) = (dots.collect(), lines.collect());
    Some(view! {
        <figure>
            <svg viewBox=format!("-12 -12 {} {}", shift.x + size.x + 24.0, size.y + 24.0) aria-hidden="true">
                <rect width=size.x height=size.y rx="12" />
                <rect x=shift.x width=size.x height=size.y rx="12" />
                <path class="lines" d=lines />
                <path class="dots" d=dots />
            </svg>
            <figcaption>{format!("{} matched points: captured, enrolled", pairs.len())}</figcaption>
        </figure>
    })
}

fn facts(capture: &Capture, gpu_refusal: Option<String>) -> impl IntoView + use<> {
    let extraction = &capture.extraction;
    let backend = match (extraction.backend.as_str(), gpu_refusal) {
        ("webgpu", _) => "WebGPU".to_owned(),
        (_, Some(reason)) => format!("CPU: {reason}"),
        (_, None) => "CPU: the GPU failed".to_owned(),
    };
    let mut facts = vec![
        ("Backend".to_owned(), backend),
        ("Template".to_owned(), format!("{:.1} kB", extraction.template.len() as f32 / 1e3)),
        ("Quality".to_owned(), format!("{} of 100", capture.quality())),
    ];
    facts.extend(
        extraction.timings.iter().map(|(stage, ms)| (stage.clone(), format!("{ms:.0} ms"))),
    );
    let fact =
        |(name, value): (String, String)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! { <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl> }
}
