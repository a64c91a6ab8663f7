//! One session from start to end: consent, each finger, the server's answer.

use std::convert::Infallible;
use std::pin::pin;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::Problem;
use hoverprint_capture::browser::{Capture, Viewfinder};
use hoverprint_capture::guidance::Wanted;
use hoverprint_capture::plan::{self, Plan};
use hoverprint_matcher::DEFAULT_THRESHOLD;
use hoverprint_template::Kind;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::{Command, Event, Phase, Screen, Stage};
use crate::handoff::laptop::wait_for_phone;
use crate::http::may_pass;
use crate::session::{Pending, Purpose, Session, Status, Terms};

/// Time to change fingers after a miss, before the camera spends another try.
const RETRY_PAUSE_MS: u32 = 1500;

pub async fn run(
    screen: Screen,
    session: Rc<dyn Session>,
    commands: UnboundedReceiver<Command>,
    queued: Option<Command>,
) {
    let mut flow = Flow { screen, session, commands, queued, viewfinder: None, must_clear: false };
    let Err(end) = flow.conduct().await;
    drop(flow);
    screen.notice.set(None);
    screen.stage.set(None);
    match end {
        End::Answered(status, purpose) => {
            let success = status == Status::Done;
            let key = format!("{}.{}", if success { "done" } else { "failed" }, purpose.code());
            let message = screen.texts.read_untracked().get(&key);
            screen.enter(Phase::Finished { success, message });
            screen.emit(Event::Answered(status));
        }
        End::Broken(problem) => screen.enter(Phase::Trouble { problem, can_retry: false }),
    }
}

/// A session can end at any of its steps, since a phone may finish it.
enum End {
    Answered(Status, Purpose),
    Broken(Problem),
}

impl<Cause: Into<Problem>> From<Cause> for End {
    fn from(cause: Cause) -> Self {
        Self::Broken(cause.into())
    }
}

/// What the person did about one step.
enum Response {
    Shown(Capture),
    Skipped,
    WentBack,
}

struct Flow {
    screen: Screen,
    session: Rc<dyn Session>,
    commands: UnboundedReceiver<Command>,
    queued: Option<Command>,
    /// Held between captures. `None` while the person works with files.
    viewfinder: Option<Rc<Viewfinder>>,
    /// Whether the last capture's hand has yet to leave.
    must_clear: bool,
}

impl Flow {
    async fn conduct(&mut self) -> Result<Infallible, End> {
        let session = Rc::clone(&self.session);
        let mut terms = self.persist(Phase::Loading, || session.terms()).await?;
        if let Some(name) = self.screen.plan.get_untracked().filter(|_| terms.fingers.is_empty()) {
            terms.fingers = plan::named(&name)?;
        }
        self.screen.terms.set(Some(terms.clone()));
        let engine = self.screen.engine();
        // A failure here shows itself again at the first frame.
        wasm_bindgen_futures::spawn_local(async move { engine.warm_up().await.unwrap_or(()) });
        if let Some(consent) = &terms.consent {
            self.ask_consent(consent, &terms).await?;
        }
        let mut captures_left = terms.captures_left;
        loop {
            let template =
                self.collect(&terms, terms.captures.saturating_sub(captures_left)).await?;
            let answer = self.persist(Phase::Working, || session.submit(&template)).await?;
            if answer.status != Status::Retry {
                return Err(End::Answered(answer.status, terms.purpose));
            }
            self.screen.emit(Event::Answered(Status::Retry));
            if answer.captures_left < captures_left {
                self.screen.notice.set(Some("notice.once-more"));
            } else if terms.purpose == Purpose::Enrol {
                self.screen.notice.set(Some("notice.retake"));
            } else {
                self.screen.notice.set(Some("notice.no-match"));
                self.must_clear = false;
                if self.viewfinder.is_some() {
                    TimeoutFuture::new(RETRY_PAUSE_MS).await;
                }
            }
            captures_left = answer.captures_left;
        }
    }

    /// A phone that takes over here asks for the consent itself.
    async fn ask_consent(&mut self, consent: &str, terms: &Terms) -> Result<(), End> {
        loop {
            match self.wait_in(Phase::Consent(consent.to_owned())).await {
                Command::Agree => break,
                Command::HandOff => drop(self.hand_off(terms).await?),
                _ => {}
            }
        }
        self.queued.get_or_insert(Command::Proceed);
        Ok(())
    }

    /// Gives what to do next, if the session comes back to this device.
    async fn hand_off(&mut self, terms: &Terms) -> Result<Command, End> {
        self.viewfinder = None;
        let Some(server) = self.session.server() else { return Ok(Command::Proceed) };
        match wait_for_phone(self.screen, server, terms, &mut self.commands).await {
            Ok(Some(status)) => Err(End::Answered(status, terms.purpose)),
            Ok(None) => Ok(Command::Proceed),
            Err(problem) if may_pass(&problem) => {
                let problem = Problem::new("network", problem.detail);
                Ok(self.wait_in(Phase::Trouble { problem, can_retry: true }).await)
            }
            Err(problem) => Err(problem.into()),
        }
    }

    /// Makes a request, and offers to repeat it for as long as that might help.
    async fn persist<'a, T>(
        &mut self,
        phase: Phase,
        request: impl Fn() -> Pending<'a, T>,
    ) -> Result<T, Problem> {
        loop {
            self.screen.enter(phase.clone());
            match request().await {
                Err(problem) if may_pass(&problem) => {
                    self.viewfinder = None;
                    let problem = Problem::new("network", problem.detail);
                    self.screen.enter(Phase::Trouble { problem, can_retry: true });
                    self.command().await;
                }
                result => return result,
            }
        }
    }

    /// Goes through the session's fingers, and gives them as one encoded template.
    async fn collect(&mut self, terms: &Terms, captures_done: usize) -> Result<Vec<u8>, End> {
        let mut plan = Plan::new(&terms.fingers, terms.min_fingers);
        while let Some(step) = plan.step() {
            let (done, steps) = plan.progress();
            let (number, count) = (captures_done * steps + done + 1, terms.captures * steps);
            let (can_skip, can_retake) = (plan.can_skip(), plan.can_retake());
            self.screen.stage.set(Some(Stage { step, number, count, can_skip, can_retake }));
            match self.obtain(step.wanted(), terms).await? {
                Response::Skipped => plan.skip(),
                Response::WentBack => plan.retake(),
                Response::Shown(capture) if self.repeats(&capture, &plan).await? => {
                    self.screen.notice.set(Some("notice.same-finger"));
                }
                Response::Shown(capture) => {
                    self.screen.notice.set(None);
                    plan.accept(capture.template.clone());
                    self.screen.emit(Event::Captured(capture));
                }
            }
        }
        // The alternatives to a step are not offered while its template is being sent.
        self.screen.stage.set(None);
        Ok(plan.template().expect("a plan cannot be skipped whole").encode()?)
    }

    async fn repeats(&self, capture: &Capture, plan: &Plan) -> Result<bool, Problem> {
        let Some(earlier) = plan.template() else { return Ok(false) };
        let mut shown = capture.template.clone();
        let mut earlier = earlier.clone();
        // The matcher pairs fingers by position, and these would never meet.
        for finger in shown.fingers.iter_mut().chain(&mut earlier.fingers) {
            finger.position = Default::default();
        }
        let scores = self.screen.engine().compare(shown.encode()?, vec![earlier.encode()?]).await?;
        Ok(scores[0].score >= DEFAULT_THRESHOLD)
    }

    /// One step's fingers, from the camera or a file.
    async fn obtain(&mut self, wanted: Wanted, terms: &Terms) -> Result<Response, End> {
        let mut command = match self.queued.take() {
            Some(command) => command,
            None if self.viewfinder.is_some() => Command::Proceed,
            None => self.wait_in(Phase::Ready).await,
        };
        loop {
            let result = match command {
                Command::Skip => return Ok(Response::Skipped),
                Command::Retake => return Ok(Response::WentBack),
                Command::HandOff => {
                    command = self.hand_off(terms).await?;
                    continue;
                }
                Command::Pause => {
                    command = self.wait_in(Phase::Paused).await;
                    continue;
                }
                Command::Picture(source) => self.read(source, wanted, terms.kind).await,
                Command::Proceed | Command::Agree | Command::Confirm => {
                    match self.watch(wanted).await {
                        Either::Left(result) => result,
                        Either::Right(interruption) => {
                            command = interruption;
                            continue;
                        }
                    }
                }
            };
            match result {
                Ok(capture) => return Ok(Response::Shown(capture)),
                Err(problem) => {
                    command = self.wait_in(Phase::Trouble { problem, can_retry: true }).await;
                }
            }
        }
    }

    async fn watch(&mut self, wanted: Wanted) -> Either<Result<Capture, Problem>, Command> {
        self.screen.enter(Phase::Live);
        let viewfinder = self.screen.viewfinder();
        self.viewfinder = Some(Rc::clone(&viewfinder));
        let (must_clear, pictures) = (self.must_clear, self.wants_pictures());
        let capture = async {
            if must_clear {
                viewfinder.wait_until_empty().await?;
            }
            viewfinder.capture(wanted, pictures).await
        };
        let outcome = match select(pin!(capture), pin!(self.command())).await {
            Either::Left((result, _)) => Either::Left(result),
            Either::Right((command, _)) => Either::Right(command),
        };
        if let Either::Left(result) = &outcome {
            self.must_clear = result.is_ok();
        }
        outcome
    }

    async fn read(
        &mut self,
        source: JsValue,
        wanted: Wanted,
        kind: Kind,
    ) -> Result<Capture, Problem> {
        self.viewfinder = None;
        self.screen.enter(Phase::Working);
        let extraction =
            self.screen.engine().extract(source, Some(kind), self.wants_pictures()).await;
        let capture = Capture::new(extraction?)?;
        match wanted.objection(&capture.positions()) {
            Some(remedy) => Err(Problem::new("wrong-fingers", remedy.code())),
            None => Ok(capture),
        }
    }

    /// Waits with the camera off.
    async fn wait_in(&mut self, phase: Phase) -> Command {
        self.viewfinder = None;
        self.screen.enter(phase);
        self.command().await
    }

    async fn command(&mut self) -> Command {
        match self.commands.next().await {
            Some(command) => command,
            None => std::future::pending().await,
        }
    }

    fn wants_pictures(&self) -> bool {
        self.screen.shell.with_value(|shell| shell.wants_pictures)
    }
}
