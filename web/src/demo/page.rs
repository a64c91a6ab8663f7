//! The demo's layout.

use hoverprint_capture::Problem;
use hoverprint_capture::browser::Engine;
use leptos::prelude::*;

use super::actions::{Demo, SAMPLES};
use super::inspector::inspector;
use crate::address;
use crate::icon::{self, icon};
use crate::qr::qr_code;
use crate::screen::{Phase, file_button, screen_view};
use crate::session::Purpose;
use crate::texts::{LANGUAGES, Texts};

const PLANS: [(&str, &str); 6] = [
    ("any", "Any fingers"),
    ("finger", "One finger"),
    ("right-hand", "Right hand"),
    ("left-hand", "Left hand"),
    ("thumbs", "Thumbs"),
    ("ten", "All ten"),
];

pub fn page(engine: Engine) -> impl IntoView {
    // The rest of this page is in English, so the browser's language is not followed.
    let texts = Texts::new(&address::query("lang").unwrap_or_default(), Default::default());
    let demo = Demo::new(engine, address::folder(), texts);
    let is_running = move || demo.screen.phase() != Phase::Idle;
    let complaint = |Problem { code, detail }| view! { <p data-code=code>{detail}</p> };
    view! {
        <header>
            <div class="brand">{icon(icon::PRINT)} <h1>"Hoverprint"</h1></div>
            <p>"Show a finger to the camera, and match it to a scanner print."</p>
            <a href="register.html">"Register a latent"</a>
            {language_picker(demo)}
        </header>
        <main class="demo" aria-busy=move || demo.is_busy.get().to_string()>
            <section class="card capture" aria-label="Capture">
                <div class="task">
                    {task(demo)}
                    <button class="hp-button" hidden=move || !is_running() on:click=move |_| demo.screen.stop()>
                        "Start over"
                    </button>
                </div>
                <div class="complaint" role="alert">{move || demo.complaint.get().map(complaint)}</div>
                {screen_view(demo.screen, (move || invitation(demo)).into())}
            </section>
            <div class="side">{samples(demo)} {gallery(demo)} {phone_link()}</div>
            {inspector(demo)}
        </main>
    }
}

fn language_picker(demo: Demo) -> impl IntoView {
    let texts = demo.screen.texts;
    let options = LANGUAGES.map(|(code, name, _)| {
        view! { <option value=code selected=move || texts.read().language == code>{name}</option> }
    });
    view! {
        <select
            class="hp-button"
            aria-label="Language of the capture screen"
            on:change:target=move |event| texts.set(Texts::new(&event.target().value(), Default::default()))
        >
            {options.collect_view()}
        </select>
    }
}

fn task(demo: Demo) -> impl IntoView {
    let purposes =
        [(Purpose::Enrol, "Enrol"), (Purpose::Verify, "Verify"), (Purpose::Identify, "Identify")];
    let tabs = purposes.map(|(purpose, label)| {
        let is_chosen = move || (demo.purpose.get() == purpose).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| demo.choose(purpose)>{label}</button> }
    });
    let known =
        move || demo.subjects.get().into_iter().map(|name| view! { <option value=name></option> });
    view! {
        <div class="tabs" role="group" aria-label="Task">{tabs.collect_view()}</div>
        <input
            aria-label="Name"
            placeholder="Name"
            list="subjects"
            maxlength="64"
            autocomplete="off"
            hidden=move || demo.purpose.get() == Purpose::Identify
            prop:value=move || demo.name.get()
            on:input:target=move |event| demo.name.set(event.target().value())
        />
        <select
            class="hp-button"
            aria-label="Fingers"
            hidden=move || demo.screen.phase() != Phase::Idle
            on:change:target=move |event| demo.screen.plan.set(Some(event.target().value()))
        >
            {PLANS.map(|(name, label)| view! { <option value=name>{label}</option> }).collect_view()}
        </select>
        <datalist id="subjects">{move || known().collect_view()}</datalist>
    }
}

fn invitation(demo: Demo) -> impl IntoView {
    let screen = demo.screen;
    let print_button = move || {
        let label = Signal::stored("Use a scanner print".to_owned());
        let enrol = move |file: web_sys::File| demo.enrol_print(file.into());
        (demo.purpose.get() == Purpose::Enrol).then(|| file_button(label, enrol))
    };
    view! {
        <div class="hp-badge">{icon(icon::PRINT)}</div>
        <h2>{move || screen.texts.read().get(&format!("title.{}", demo.purpose.get().code()))}</h2>
        <p>{screen.text("ready")}</p>
        <fieldset class="hp-actions" disabled=move || demo.is_busy.get()>
            <button class="hp-button hp-primary" on:click=move |_| demo.start(None)>
                {screen.text("button.start")}
            </button>
            {file_button(Signal::derive(screen.text("button.upload")), move |file| demo.start(Some(file.into())))}
            {print_button}
        </fieldset>
    }
}

fn samples(demo: Demo) -> impl IntoView {
    let rows = SAMPLES.into_iter().enumerate().map(|(index, name)| view! {
        <li>
            <span>{name}</span>
            <button class="hp-button" aria-label=format!("Enrol print of {name}") on:click=move |_| demo.enrol_sample(index)>
                "Enrol print"
            </button>
            <button class="hp-button" aria-label=format!("Show photo of {name}") on:click=move |_| demo.identify_sample(index)>
                "Show photo"
            </button>
        </li>
    });
    view! {
        <section class="card">
            <h2>"No camera?"</h2>
            <p>"Enrol a simulated finger's scanner print, then search with a photo of it."</p>
            <fieldset disabled=move || demo.is_busy.get()><ul>{rows.collect_view()}</ul></fieldset>
        </section>
    }
}

fn gallery(demo: Demo) -> impl IntoView {
    let row = move |name: String| {
        let (label, erased) = (format!("Erase {name}"), name.clone());
        view! {
            <li>
                <span dir="auto">{name}</span>
                <button class="quiet" aria-label=label on:click=move |_| demo.erase(vec![erased.clone()])>
                    {icon(icon::CROSS)}
                </button>
            </li>
        }
    };
    let summary = move || {
        let place = demo.gallery.read().as_ref()?.place();
        Some(match demo.subjects.read().len() {
            0 => format!("Nobody is enrolled yet. Templates are kept {place}."),
            count => format!("{count} enrolled. Templates are kept {place}."),
        })
    };
    view! {
        <section class="card gallery">
            <div class="card-heading">
                <h2>"Gallery"</h2>
                <button
                    class="quiet"
                    hidden=move || demo.subjects.read().is_empty()
                    on:click=move |_| demo.erase(demo.subjects.get_untracked())
                >
                    "Erase all"
                </button>
            </div>
            <p role="status">{summary}</p>
            <ul>{move || demo.subjects.get().into_iter().map(row).collect_view()}</ul>
        </section>
    }
}

/// A phone can open the page, with its camera, only if it is served over HTTPS.
fn phone_link() -> Option<impl IntoView> {
    let address = location().href().ok().filter(|address| address.starts_with("https:"))?;
    Some(view! {
        <section class="card phone">
            {qr_code(&address, "QR code of this page".to_owned())}
            <div>
                <h2>"Try it on a phone"</h2>
                <p>"Few webcams can resolve ridges. A phone's rear camera can."</p>
            </div>
        </section>
    })
}
