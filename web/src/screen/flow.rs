//! One session from start to end: consent, each finger, the server's answer.

use std::pin::pin;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use hoverprint_capture::Problem;
use hoverprint_capture::browser::{Capture, Viewfinder};
use hoverprint_capture::guidance::Wanted;
use hoverprint_capture::plan::Plan;
use hoverprint_matcher::DEFAULT_THRESHOLD;
use hoverprint_template::Kind;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::{Command, Event, Phase, Screen, Stage};
use crate::session::{Pending, Session, Status, Terms};

/// Time to change fingers after a miss, before the camera spends another try.
const RETRY_PAUSE_MS: u32 = 1500;
/// Failures that may pass, so that the same request is worth repeating.
const PASSING: [&str; 7] =
    ["network", "bad-answer", "timeout", "busy", "internal", "rate-limited", "storage-full"];

pub async fn run(
    screen: Screen,
    session: Rc<dyn Session>,
    commands: UnboundedReceiver<Command>,
    queued: Option<Command>,
) {
    let mut flow = Flow { screen, commands, queued, viewfinder: None, must_clear: false };
    let outcome = flow.conduct(&*session).await;
    drop(flow);
    screen.notice.set(None);
    screen.stage.set(None);
    match outcome {
        Ok((status, key)) => {
            let message = screen.texts.read_untracked().get(&key);
            screen.enter(Phase::Finished { success: status == Status::Done, message });
            screen.emit(Event::Answered(status));
        }
        Err(problem) => screen.enter(Phase::Trouble { problem, can_retry: false }),
    }
}

struct Flow {
    screen: Screen,
    commands: UnboundedReceiver<Command>,
    queued: Option<Command>,
    /// Held between captures. `None` while the person works with files.
    viewfinder: Option<Rc<Viewfinder>>,
    /// Whether the last capture's hand has yet to leave.
    must_clear: bool,
}

impl Flow {
    /// Gives the end of the session, and the key of the text for it.
    async fn conduct(&mut self, session: &dyn Session) -> Result<(Status, String), Problem> {
        let terms = self.persist(Phase::Loading, || session.terms()).await?;
        self.screen.terms.set(Some(terms.clone()));
        let engine = self.screen.engine();
        // A failure here shows itself again at the first frame.
        wasm_bindgen_futures::spawn_local(async move { engine.warm_up().await.unwrap_or(()) });
        if let Some(consent) = &terms.consent {
            self.screen.enter(Phase::Consent(consent.clone()));
            while !matches!(self.command().await, Command::Agree) {}
            self.queued.get_or_insert(Command::Proceed);
        }
        let mut captures_left = terms.captures_left;
        loop {
            let template =
                self.collect(&terms, terms.captures.saturating_sub(captures_left)).await?;
            let answer = self.persist(Phase::Working, || session.submit(&template)).await?;
            if answer.status == Status::Retry {
                self.screen.emit(Event::Answered(Status::Retry));
            }
            match answer.status {
                Status::Done => {
                    return Ok((Status::Done, format!("done.{}", terms.purpose.code())));
                }
                Status::Failed => {
                    return Ok((Status::Failed, format!("failed.{}", terms.purpose.code())));
                }
                Status::Retry if answer.captures_left < captures_left => {
                    self.screen.notice.set(Some("notice.once-more"));
                }
                Status::Retry => {
                    self.screen.notice.set(Some("notice.no-match"));
                    self.must_clear = false;
                    if self.viewfinder.is_some() {
                        TimeoutFuture::new(RETRY_PAUSE_MS).await;
                    }
                }
            }
            captures_left = answer.captures_left;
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
                Err(problem) if PASSING.contains(&problem.code.as_str()) => {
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
    async fn collect(&mut self, terms: &Terms, captures_done: usize) -> Result<Vec<u8>, Problem> {
        let mut plan = Plan::new(&terms.fingers, terms.min_fingers);
        while let Some(step) = plan.step() {
            let (done, steps) = plan.progress();
            let (number, count) = (captures_done * steps + done + 1, terms.captures * steps);
            self.screen.stage.set(Some(Stage { step, number, count, can_skip: plan.can_skip() }));
            match self.obtain(step.wanted(), terms).await {
                None => plan.skip(),
                Some(capture) if self.repeats(&capture, &plan).await? => {
                    self.screen.notice.set(Some("notice.same-finger"));
                }
                Some(capture) => {
                    self.screen.notice.set(None);
                    plan.accept(capture.template.clone());
                    self.screen.emit(Event::Captured(capture));
                }
            }
        }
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

    /// One step's fingers, from the camera or a file. `None` if the person skips it.
    async fn obtain(&mut self, wanted: Wanted, terms: &Terms) -> Option<Capture> {
        let mut command = match self.queued.take() {
            Some(command) => command,
            None if self.viewfinder.is_some() => Command::Proceed,
            None => self.wait_in(Phase::Ready).await,
        };
        loop {
            let result = match command {
                Command::Skip => return None,
                Command::Pause => {
                    command = self.wait_in(Phase::Paused).await;
                    continue;
                }
                Command::Picture(source) => self.read(source, wanted, terms.kind).await,
                Command::Proceed | Command::Agree => match self.watch(wanted).await {
                    Either::Left(result) => result,
                    Either::Right(interruption) => {
                        command = interruption;
                        continue;
                    }
                },
            };
            match result {
                Ok(capture) => return Some(capture),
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
