//! The demo's state, and what each of its buttons does.

use std::rc::Rc;

use hoverprint_capture::browser::{Capture, Engine};
use hoverprint_capture::{Problem, js};
use hoverprint_template::Kind;
use leptos::prelude::*;
use serde::de::IgnoredAny;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::gallery::{Attempt, Decision, DemoSession, Gallery};
use super::local::LocalGallery;
use crate::http::Server;
use crate::screen::{Command, Event, Screen};
use crate::session::{Purpose, Status};
use crate::texts::Texts;

/// Each simulated person's name. The seed is the position in this list, from 1.
pub const SAMPLES: [&str; 3] = ["Sample A", "Sample B", "Sample C"];
const CAMERA_ENROLMENT_CAPTURES: usize = 2;

#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    pub points: Vec<[glam::Vec2; 2]>,
}

#[derive(Clone, Copy)]
pub struct Demo {
    pub screen: Screen,
    pub engine: StoredValue<Engine, LocalStorage>,
    pub purpose: RwSignal<Purpose>,
    pub name: RwSignal<String>,
    pub subjects: RwSignal<Vec<String>>,
    pub gallery: RwSignal<Option<Rc<dyn Gallery>>, LocalStorage>,
    pub capture: RwSignal<Option<Capture>, LocalStorage>,
    pub verdict: RwSignal<Option<Verdict>>,
    pub is_busy: RwSignal<bool>,
    pub complaint: RwSignal<Option<Problem>>,
    session: StoredValue<Option<Rc<dyn DemoSession>>, LocalStorage>,
    sample_photos: StoredValue<u32>,
}

impl Demo {
    pub fn new(engine: Engine, endpoint: String, texts: Texts) -> Self {
        let this = StoredValue::new(None::<Self>);
        let listener = move |event| this.get_value().expect("set below").hear(event);
        let demo = Self {
            screen: Screen::new(engine.clone(), texts, true, listener),
            engine: StoredValue::new_local(engine),
            purpose: RwSignal::new(Purpose::Enrol),
            name: RwSignal::new("Me".to_owned()),
            subjects: RwSignal::default(),
            gallery: RwSignal::new_local(None),
            capture: RwSignal::new_local(None),
            verdict: RwSignal::default(),
            is_busy: RwSignal::new(true),
            complaint: RwSignal::default(),
            session: StoredValue::new_local(None),
            sample_photos: StoredValue::new(0),
        };
        this.set_value(Some(demo));
        spawn_local(demo.connect(Server { endpoint, credential: None }));
        demo
    }

    async fn connect(self, server: Server) {
        let gallery: Rc<dyn Gallery> = match server.get::<IgnoredAny>("galleries").await {
            Ok(_) => Rc::new(server),
            Err(problem) => {
                // Where a server answered, its own updates must not be held back by a cache.
                if problem.code == "bad-answer" {
                    let workers = js::get(&window(), &["navigator", "serviceWorker"]);
                    let registration = js::call(&workers, "register", &[&"offline.js".into()]);
                    spawn_local(async { drop(js::settled(registration).await) });
                }
                Rc::new(LocalGallery(self.engine.get_value()))
            }
        };
        self.gallery.set(Some(gallery));
        self.work(async |_| Ok(()));
    }

    pub fn choose(self, purpose: Purpose) {
        self.screen.stop();
        self.complaint.set(None);
        self.purpose.set(purpose);
    }

    /// From the camera, or from a file.
    pub fn start(self, picture: Option<JsValue>) {
        self.work(async move |gallery| self.open(gallery, picture).await);
    }

    pub fn enrol_print(self, file: JsValue) {
        self.work(async move |gallery| self.store(gallery, &self.subject()?, file).await);
    }

    pub fn enrol_sample(self, index: usize) {
        self.work(async move |gallery| {
            let print =
                self.engine.get_value().simulate(index as u32 + 1, Kind::Contact, 0).await?;
            self.store(gallery, SAMPLES[index], print.into()).await
        });
    }

    /// Searches the gallery with a new photo of a simulated finger.
    pub fn identify_sample(self, index: usize) {
        self.choose(Purpose::Identify);
        // On a phone the samples lie below the screen that shows the outcome.
        window().scroll_to_with_x_and_y(0.0, 0.0);
        self.sample_photos.update_value(|count| *count += 1);
        self.work(async move |gallery| {
            let (engine, impression) = (self.engine.get_value(), self.sample_photos.get_value());
            let photo = engine.simulate(index as u32 + 1, Kind::Photo, impression).await?;
            self.open(gallery, Some(photo.into())).await
        });
    }

    pub fn erase(self, subjects: Vec<String>) {
        self.screen.stop();
        self.capture.set(None);
        self.verdict.set(None);
        self.work(async move |gallery| {
            for subject in subjects {
                gallery.erase(&subject).await?;
            }
            Ok(())
        });
    }

    /// Runs a job on the gallery, shows its failure, and lists the gallery again.
    fn work(self, job: impl AsyncFnOnce(&dyn Gallery) -> Result<(), Problem> + 'static) {
        let Some(gallery) = self.gallery.get_untracked() else { return };
        self.is_busy.set(true);
        self.complaint.set(None);
        spawn_local(async move {
            let done = job(&*gallery).await;
            let listed = gallery.subjects().await.map(|subjects| self.subjects.set(subjects));
            self.complaint.set(done.and(listed).err());
            self.is_busy.set(false);
        });
    }

    fn subject(self) -> Result<String, Problem> {
        let name = self.name.read_untracked().trim().to_owned();
        Some(name)
            .filter(|name| !name.is_empty())
            .ok_or(Problem::new("no-name", "type a name first"))
    }

    async fn store(self, gallery: &dyn Gallery, name: &str, print: JsValue) -> Result<(), Problem> {
        let extraction = self.engine.get_value().extract(print, Some(Kind::Contact), true).await?;
        gallery.enrol(name, &extraction.template).await?;
        self.hear(Event::Captured(Capture::new(extraction)?));
        Ok(())
    }

    async fn open(self, gallery: &dyn Gallery, picture: Option<JsValue>) -> Result<(), Problem> {
        let purpose = self.purpose.get_untracked();
        let subject = (purpose != Purpose::Identify).then(|| self.subject()).transpose()?;
        let is_known = |name| self.subjects.read_untracked().contains(name);
        if purpose == Purpose::Verify && !subject.as_ref().is_some_and(is_known) {
            return Err(Problem::new("subject-not-found", "nobody of that name is enrolled"));
        }
        let twice = purpose == Purpose::Enrol && picture.is_none();
        let captures = if twice { CAMERA_ENROLMENT_CAPTURES } else { 1 };
        let session = gallery.open(Attempt { purpose, subject, captures }).await?;
        self.session.set_value(Some(Rc::clone(&session)));
        // A phone may finish the session, and then there is no capture here to go with its verdict.
        self.capture.set(None);
        self.screen.begin(session, Some(picture.map_or(Command::Proceed, Command::Picture)));
        Ok(())
    }

    fn hear(self, event: Event) {
        match event {
            Event::Captured(capture) => {
                self.verdict.set(None);
                self.capture.set(Some(capture));
            }
            Event::Answered(status) => {
                self.work(async move |gallery| self.judge(gallery, status).await)
            }
            Event::Progress { .. } | Event::Failed(_) => {}
        }
    }

    async fn judge(self, gallery: &dyn Gallery, status: Status) -> Result<(), Problem> {
        let (Some(session), Some(capture)) =
            (self.session.get_value(), self.capture.get_untracked())
        else {
            return Ok(());
        };
        let Some(decision) = session.decision().await? else { return Ok(()) };
        let mut points = Vec::new();
        if let Some(subject) = decision.subject.as_ref().filter(|_| status == Status::Done) {
            let (probe, enrolled) =
                (capture.extraction.template, gallery.templates(subject).await?);
            let similarities = self.engine.get_value().compare(probe.into_vec(), enrolled).await?;
            let best = similarities.into_iter().max_by(|a, b| a.score.total_cmp(&b.score));
            points = best.map(|best| best.points).unwrap_or_default();
        }
        self.verdict.set(Some(Verdict { decision, points }));
        Ok(())
    }
}
