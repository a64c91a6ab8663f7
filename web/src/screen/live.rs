//! What is drawn over the camera's picture, and the camera's own controls.

use hoverprint_capture::browser::Camera;
use hoverprint_capture::guidance::{Instruction, Outline};
use leptos::prelude::*;

use super::Screen;
use crate::icon::{self, icon};

/// A fingertip of width 1, pointing along +x, open at the joint.
const FINGERTIP: &str = "M-.7-.52H.16C.55-.52.8-.28.8 0S.55.52.16.52H-.7";

pub fn overlay(screen: Screen) -> impl IntoView {
    let frame = move || {
        let size = screen.sighting.read().frame_px;
        format!("0 0 {} {}", size.x.max(1.0), size.y.max(1.0))
    };
    let outline = |tip: &Outline| {
        let Outline { centre, direction, width_px } = *tip;
        let (x, y, degrees) = (centre.x, centre.y, direction.to_angle().to_degrees());
        let place = format!("translate({x} {y}) rotate({degrees}) scale({width_px})");
        view! { <path d=FINGERTIP transform=place /> }
    };
    let is_placed = move || screen.instruction.get() == Some(Instruction::HoldStill);
    view! {
        <svg class="hp-outlines" class:hp-placed=is_placed viewBox=frame preserveAspectRatio="xMidYMid slice" aria-hidden="true">
            {move || screen.sighting.read().fingertips.iter().map(outline).collect_view()}
        </svg>
        <div class="hp-corners" class:hp-placed=is_placed></div>
    }
}

pub fn camera_controls(screen: Screen) -> impl IntoView {
    let with_camera = move |action: &dyn Fn(&Camera)| {
        if let Some(camera) = screen.open_viewfinder().and_then(|viewfinder| viewfinder.camera()) {
            action(&camera);
        }
    };
    // Memos, so that a control keeps the keyboard's focus while its value changes.
    let torch = Memo::new(move |_| screen.controls.read().torch);
    let has_torch = Memo::new(move |_| torch.get().is_some());
    let zoom_range = Memo::new(move |_| screen.controls.read().zoom.map(|z| (z.min, z.max)));
    let lenses = Memo::new(move |_| screen.controls.read().lenses.clone());

    let is_lit = move || torch.get() == Some(true);
    let torch_button = move || {
        has_torch.get().then(|| {
            view! {
                <button
                    type="button"
                    class="hp-button"
                    part="button"
                    aria-pressed=move || is_lit().to_string()
                    on:click=move |_| with_camera(&|camera| camera.set_torch(!is_lit()))
                >
                    {icon(icon::TORCH)} {screen.text("torch")}
                </button>
            }
        })
    };
    let zoom_slider = move || {
        zoom_range.get().map(|(min, max)| view! {
        <label class="hp-zoom">
            {screen.text("zoom")}
            <input
                type="range"
                min=min
                max=max
                step="0.1"
                prop:value=move || screen.controls.read().zoom.map_or(min, |zoom| zoom.value)
                on:input:target=move |event| {
                    with_camera(&|camera| camera.set_zoom(event.target().value_as_number()));
                }
            />
        </label>
    })
    };
    let switch = move |id: String| screen.open_viewfinder().iter().for_each(|v| v.switch_to(&id));
    let picker = move || {
        let lenses = Some(lenses.get()).filter(|lenses| lenses.len() > 1)?;
        let options = lenses.into_iter().map(|lens| {
            let id = lens.id.clone();
            let is_open = move || screen.controls.read().lens_id == id;
            view! { <option value=lens.id prop:selected=is_open>{lens.label}</option> }
        });
        Some(view! {
            <select class="hp-button" aria-label=screen.text("camera") on:change:target=move |event| switch(event.target().value())>
                {options.collect_view()}
            </select>
        })
    };
    (torch_button, zoom_slider, picker)
}
