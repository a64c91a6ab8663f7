//! The loop of guided capture: look, advise, extract, keep the best.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_events::EventListener;
use gloo_timers::future::TimeoutFuture;
use hoverprint_template::{FingerPosition, Kind, Template};
use web_sys::{Document, HtmlVideoElement};

use super::frames::{Frame, Frames};
use super::{Camera, Controls, Engine};
use crate::Problem;
use crate::burst::Burst;
use crate::guidance::{Guide, Instruction, Sighting, Wanted};
use crate::js::{self, now_ms};
use crate::parameters::{CAPTURE_TIMEOUT_MS, OUT_OF_FOCUS_ZOOM};
use crate::protocol::Extraction;

const HIDDEN_POLL_MS: u32 = 200;
/// An open camera that gives no frame for this long is taken to be held by another program.
const NO_FRAME_MS: f64 = 10_000.0;
/// A hand has left when this many frames in a row show no finger.
const EMPTY_FRAMES: u32 = 3;

/// What the screen shows of one frame.
pub struct Glimpse {
    pub instruction: Instruction,
    pub sighting: Sighting,
    pub controls: Controls,
}

#[derive(Clone)]
pub struct Capture {
    pub template: Template,
    pub extraction: Extraction,
}

impl Capture {
    pub fn new(extraction: Extraction) -> Result<Self, Problem> {
        Ok(Self { template: Template::decode(&extraction.template)?, extraction })
    }

    pub fn positions(&self) -> Vec<FingerPosition> {
        self.template.fingers.iter().map(|finger| finger.position).collect()
    }

    /// That of the worst finger.
    pub fn quality(&self) -> u8 {
        self.template.fingers.iter().map(|finger| finger.quality).min().unwrap_or(0)
    }
}

/// Holds the camera from the first frame asked of it until it is dropped.
pub struct Viewfinder {
    video: HtmlVideoElement,
    frames: Frames,
    /// The video plays something of the page's own, so no camera is opened.
    is_borrowed: bool,
    engine: Engine,
    document: Document,
    camera: Rc<RefCell<Option<Rc<Camera>>>>,
    opened_ms: Cell<f64>,
    zoomed: Cell<bool>,
    show: Box<dyn Fn(Glimpse)>,
    _visibility: EventListener,
}

impl Viewfinder {
    pub fn new(video: HtmlVideoElement, engine: Engine, show: impl Fn(Glimpse) + 'static) -> Self {
        let document = video.owner_document().expect("an element has a document");
        let camera = Rc::new(RefCell::new(None));
        // On phones, a camera that was in the background may look alive and give no frames.
        let stale = Rc::clone(&camera);
        let _visibility = EventListener::new(&document, "visibilitychange", move |_| {
            stale.take();
        });
        let (opened_ms, zoomed, show) = (Cell::new(0.0), Cell::new(false), Box::new(show));
        Self {
            frames: Frames::new(&video),
            is_borrowed: false,
            video,
            engine,
            document,
            camera,
            opened_ms,
            zoomed,
            show,
            _visibility,
        }
    }

    /// Watches the stream or the file that the video already has, if it has one.
    pub fn borrowing(self) -> Self {
        let has = |source| js::get(&self.video, &[source]).is_truthy();
        Self { is_borrowed: ["srcObject", "src", "currentSrc"].into_iter().any(has), ..self }
    }

    /// Opens the camera while the networks load.
    pub async fn open(&self) -> Result<(), Problem> {
        let camera = async { self.frame().await.map(|(frame, _)| frame.close()) };
        futures::try_join!(camera, self.engine.warm_up()).map(drop)
    }

    pub fn camera(&self) -> Option<Rc<Camera>> {
        self.camera.borrow().clone()
    }

    pub fn switch_to(&self, lens_id: &str) {
        Camera::remember(lens_id);
        self.camera.take();
    }

    /// Guides until a good frame is taken or time runs out.
    pub async fn capture(&self, wanted: Wanted, pictures: bool) -> Result<Capture, Problem> {
        let (mut guide, mut burst) = (Guide::new(wanted), Burst::default());
        self.open().await?;
        let started_ms = now_ms();
        loop {
            let (frame, controls) = self.frame().await?;
            let sighting = self.engine.look(frame.0).await?;
            let seen_ms = now_ms();
            let advice = guide.see(seen_ms, &sighting);
            (self.show)(Glimpse { instruction: advice.instruction, sighting, controls });
            if advice.extract {
                match self.attempt(wanted, pictures).await? {
                    Ok(capture) => burst.offer(seen_ms, capture.quality(), capture),
                    Err(remedy) => guide.refused(now_ms(), remedy),
                }
            }
            if let Some(best) = burst.finish(now_ms()) {
                return Ok(best);
            }
            if guide.is_out_of_focus() {
                self.zoom_in_once();
            }
            // Time spent on the permission prompt or in the background does not count.
            let watched_ms = now_ms() - started_ms.max(self.opened_ms.get());
            if watched_ms > CAPTURE_TIMEOUT_MS && burst.is_empty() {
                return Err(guide.diagnosis());
            }
        }
    }

    /// Waits until the hand has left, so that the next capture is of another presentation.
    pub async fn wait_until_empty(&self) -> Result<(), Problem> {
        let mut empty_frames = 0;
        while empty_frames < EMPTY_FRAMES {
            let in_view = self.sees_hand(Instruction::TakeAway).await?;
            empty_frames = if in_view { 0 } else { empty_frames + 1 };
        }
        Ok(())
    }

    /// Looks at one frame, and shows it with the instruction.
    pub async fn sees_hand(&self, instruction: Instruction) -> Result<bool, Problem> {
        let (frame, controls) = self.frame().await?;
        let sighting = self.engine.look(frame.0).await?;
        let in_view = sighting.has_hand();
        (self.show)(Glimpse { instruction, sighting, controls });
        Ok(in_view)
    }

    /// The inner error is a frame that was not good enough, with its remedy.
    async fn attempt(
        &self,
        wanted: Wanted,
        pictures: bool,
    ) -> Result<Result<Capture, Instruction>, Problem> {
        let (frame, _) = self.frame().await?;
        match self.engine.extract(frame.0, Some(Kind::Photo), pictures).await {
            Ok(extraction) => {
                let capture = Capture::new(extraction)?;
                Ok(wanted.objection(&capture.positions()).map_or(Ok(capture), Err))
            }
            Err(problem) => Instruction::for_refusal(&problem.code).map(Err).ok_or(problem),
        }
    }

    fn zoom_in_once(&self) {
        let Some(camera) = self.camera().filter(|_| !self.zoomed.replace(true)) else { return };
        if camera.controls().zoom.is_some_and(|zoom| zoom.value < OUT_OF_FOCUS_ZOOM) {
            camera.set_zoom(OUT_OF_FOCUS_ZOOM);
        }
    }

    /// Opens the camera if it is closed or has ended.
    async fn frame(&self) -> Result<(Frame, Controls), Problem> {
        let mut waiting_since_ms = now_ms();
        while now_ms() - waiting_since_ms < NO_FRAME_MS {
            self.camera.borrow_mut().take_if(|camera| camera.has_ended() || self.document.hidden());
            if self.document.hidden() {
                TimeoutFuture::new(HIDDEN_POLL_MS).await;
                waiting_since_ms = now_ms();
            } else if self.is_borrowed || self.camera().is_some() {
                if let Some(frame) = self.frames.next().await {
                    let controls = self.camera().map(|camera| camera.controls());
                    return Ok((frame, controls.unwrap_or_default()));
                }
            } else {
                let camera = Camera::open(&self.video).await?;
                self.camera.replace(Some(Rc::new(camera)));
                self.opened_ms.set(now_ms());
                waiting_since_ms = now_ms();
            }
        }
        Err(Problem::new("camera-busy", "the camera opened but gives no frames"))
    }
}
