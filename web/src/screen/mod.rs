//! The capture screen: its state here, what drives it in `flow`, and its looks in `view`. The
//! demo, the kiosk and `<hoverprint-capture>` all show this one.

mod feedback;
mod flow;
mod live;
mod panel;
mod view;

use std::rc::{Rc, Weak};

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::{AbortHandle, abortable};
use hoverprint_capture::browser::{Capture, Controls, Engine, Glimpse, Viewfinder};
use hoverprint_capture::guidance::{Instruction, Sighting};
use hoverprint_capture::plan::Step;
use hoverprint_capture::{Problem, js};
use leptos::html::Video;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::handoff::laptop::Invitation;
use crate::session::{Session, Status, Terms};
use crate::texts::Texts;
pub use view::{file_button, screen_view};

/// An instruction stays for this long, so that a hand on a boundary does not make it flicker.
const INSTRUCTION_HOLD_MS: f64 = 400.0;

#[derive(Clone, PartialEq)]
pub enum Phase {
    Idle,
    Loading,
    Consent(String),
    Ready,
    Live,
    Paused,
    Working,
    HandOff(Invitation),
    Trouble { problem: Problem, can_retry: bool },
    Finished { success: bool, message: String },
}

impl Phase {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Loading => "loading",
            Self::Consent(_) => "consent",
            Self::Ready => "ready",
            Self::Live => "live",
            Self::Paused => "paused",
            Self::Working => "working",
            Self::HandOff(_) => "handoff",
            Self::Trouble { .. } => "trouble",
            Self::Finished { .. } => "finished",
        }
    }
}

pub enum Command {
    /// Only the person can give this one.
    Agree,
    Proceed,
    Pause,
    Skip,
    Retake,
    HandOff,
    /// The phone shows the same number as this screen.
    Confirm,
    /// A file or an `ImageBitmap`, in place of the camera.
    Picture(JsValue),
}

pub enum Event {
    Progress {
        phase: &'static str,
        instruction: Option<Instruction>,
        /// How far the networks have loaded, from 0 to 1.
        loaded: f64,
    },
    Captured(Capture),
    /// The session has answered a capture.
    Answered(Status),
    Failed(Problem),
}

/// Where a session stands.
#[derive(Clone, Copy, PartialEq)]
pub struct Stage {
    pub step: Step,
    pub number: usize,
    pub count: usize,
    pub can_skip: bool,
    pub can_retake: bool,
}

#[derive(Clone, Copy)]
pub struct Screen {
    pub texts: RwSignal<Texts>,
    /// The name of the plan to follow in a session that names no fingers.
    pub plan: RwSignal<Option<String>>,
    /// Whether a capture is acknowledged with a tone and a tap.
    pub feedback: RwSignal<bool>,
    loaded_percent: RwSignal<u8>,
    phase: RwSignal<Phase>,
    terms: RwSignal<Option<Terms>>,
    stage: RwSignal<Option<Stage>>,
    /// The key of a text that tells why the person is asked again.
    notice: RwSignal<Option<&'static str>>,
    instruction: RwSignal<Option<Instruction>>,
    sighting: RwSignal<Sighting>,
    controls: RwSignal<Controls>,
    video: NodeRef<Video>,
    shell: StoredValue<Shell, LocalStorage>,
}

struct Shell {
    engine: Engine,
    wants_pictures: bool,
    listener: Rc<dyn Fn(Event)>,
    task: Option<AbortHandle>,
    commands: Option<UnboundedSender<Command>>,
    can_hand_off: bool,
    viewfinder: Weak<Viewfinder>,
    instructed_ms: f64,
}

impl Screen {
    pub fn new(
        engine: Engine,
        texts: Texts,
        wants_pictures: bool,
        listener: impl Fn(Event) + 'static,
    ) -> Self {
        let screen = Self {
            texts: RwSignal::new(texts),
            plan: RwSignal::default(),
            feedback: RwSignal::default(),
            loaded_percent: RwSignal::default(),
            phase: RwSignal::new(Phase::Idle),
            terms: RwSignal::default(),
            stage: RwSignal::default(),
            notice: RwSignal::default(),
            instruction: RwSignal::default(),
            sighting: RwSignal::default(),
            controls: RwSignal::default(),
            video: NodeRef::new(),
            shell: StoredValue::new_local(Shell {
                engine: engine.clone(),
                wants_pictures,
                listener: Rc::new(listener),
                task: None,
                commands: None,
                can_hand_off: false,
                viewfinder: Weak::new(),
                instructed_ms: 0.0,
            }),
        };
        engine.on_loading(move |share| {
            let percent = (100.0 * share) as u8;
            // The networks may still be loading when the screen is removed.
            if screen.loaded_percent.try_get_untracked().is_some_and(|shown| shown != percent) {
                screen.loaded_percent.set(percent);
                screen.report_progress();
            }
        });
        screen
    }

    /// Runs a session, in place of any other. `first` spares the person the start button.
    pub fn begin(self, session: Rc<dyn Session>, first: Option<Command>) {
        let (sender, receiver) = unbounded();
        self.shell.update_value(|shell| shell.can_hand_off = session.server().is_some());
        self.occupy(flow::run(self, session, receiver, first));
        self.shell.update_value(|shell| shell.commands = Some(sender));
    }

    /// Hands the screen to `task`, until [`Screen::stop`].
    pub fn occupy(self, task: impl Future<Output = ()> + 'static) {
        self.stop();
        let (task, handle) = abortable(task);
        self.shell.update_value(|shell| shell.task = Some(handle));
        wasm_bindgen_futures::spawn_local(async { task.await.unwrap_or_default() });
    }

    /// Releases the camera.
    pub fn stop(self) {
        self.shell.update_value(|shell| shell.task.take().iter().for_each(AbortHandle::abort));
        self.terms.set(None);
        self.stage.set(None);
        self.notice.set(None);
        self.enter(Phase::Idle);
    }

    pub fn send(self, command: Command) {
        if let Some(commands) = self.shell.with_value(|shell| shell.commands.clone()) {
            commands.unbounded_send(command).ok();
        }
    }

    pub fn phase(self) -> Phase {
        self.phase.get()
    }

    /// The size of the camera's last frame.
    pub fn frame_px(self) -> glam::Vec2 {
        self.sighting.read_untracked().frame_px
    }

    pub fn enter(self, phase: Phase) {
        if self.phase.with_untracked(|current| *current == phase) {
            return;
        }
        self.instruction.set(None);
        self.sighting.update(|sighting| sighting.fingertips.clear());
        self.phase.set(phase.clone());
        self.report_progress();
        if let Phase::Trouble { problem, .. } = phase {
            self.emit(Event::Failed(problem));
        }
    }

    /// The camera stays open for as long as someone holds the viewfinder.
    pub fn viewfinder(self) -> Rc<Viewfinder> {
        self.open_viewfinder().unwrap_or_else(|| {
            let video = self.video.get_untracked().expect("the screen is mounted");
            let show = move |glimpse| self.show(glimpse);
            let viewfinder = Rc::new(Viewfinder::new(video, self.engine(), show));
            self.shell.update_value(|shell| shell.viewfinder = Rc::downgrade(&viewfinder));
            viewfinder
        })
    }

    fn open_viewfinder(self) -> Option<Rc<Viewfinder>> {
        self.shell.with_value(|shell| shell.viewfinder.upgrade())
    }

    fn can_hand_off(self) -> bool {
        self.shell.with_value(|shell| shell.can_hand_off)
    }

    fn engine(self) -> Engine {
        self.shell.with_value(|shell| shell.engine.clone())
    }

    fn show(self, Glimpse { instruction, sighting, controls }: Glimpse) {
        self.sighting.set(sighting);
        if self.controls.with_untracked(|shown| *shown != controls) {
            self.controls.set(controls);
        }
        let shown = self.instruction.get_untracked();
        let held_ms = js::now_ms() - self.shell.with_value(|shell| shell.instructed_ms);
        if shown.is_none_or(|shown| shown != instruction && held_ms > INSTRUCTION_HOLD_MS) {
            self.shell.update_value(|shell| shell.instructed_ms = js::now_ms());
            self.instruction.set(Some(instruction));
            self.report_progress();
        }
    }

    fn report_progress(self) {
        self.emit(Event::Progress {
            phase: self.phase.with_untracked(Phase::code),
            instruction: self.instruction.get_untracked(),
            loaded: f64::from(self.loaded_percent.get_untracked()) / 100.0,
        });
    }

    pub fn emit(self, event: Event) {
        if matches!(event, Event::Captured(_)) && self.feedback.get_untracked() {
            feedback::acknowledge();
        }
        self.shell.with_value(|shell| Rc::clone(&shell.listener))(event);
    }

    /// A text that follows the language.
    pub fn text(self, key: &'static str) -> impl Fn() -> String + Copy {
        move || self.texts.read().get(key)
    }
}
