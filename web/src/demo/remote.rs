//! The gallery of `hoverprint serve --demo`.

use std::rc::Rc;

use base64::prelude::*;
use futures::FutureExt;
use gloo_net::http::Method;
use hoverprint_capture::Problem;
use serde::Deserialize;
use serde_json::json;

use super::gallery::{Attempt, CONSENT, Decision, DemoSession, Gallery, transaction_id};
use crate::http::{Body, Server};
use crate::session::{Answer, Pending, Purpose, Session, Terms};

const SUBJECTS: &str = "galleries/demo/subjects";

#[derive(Deserialize)]
struct Page {
    subjects: Vec<Subject>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Subject {
    subject: String,
    #[serde(default)]
    templates: Vec<String>,
}

#[derive(Deserialize)]
struct Opened {
    id: String,
    token: String,
}

#[derive(Deserialize)]
struct State {
    decision: Option<Decision>,
}

fn path(subject: &str, action: &str) -> String {
    format!("{SUBJECTS}/{}{action}", js_sys::encode_uri_component(subject))
}

impl Gallery for Server {
    fn place(&self) -> &'static str {
        "on this server"
    }

    fn subjects(&self) -> Pending<'_, Vec<String>> {
        Box::pin(async {
            let (mut subjects, mut path) = (Vec::new(), SUBJECTS.to_owned());
            loop {
                let page: Page = self.get(&path).await?;
                subjects.extend(page.subjects.into_iter().map(|entry| entry.subject));
                let Some(next) = page.next else { return Ok(subjects) };
                path = format!("{SUBJECTS}?after={}", js_sys::encode_uri_component(&next));
            }
        })
    }

    fn templates<'a>(&'a self, subject: &'a str) -> Pending<'a, Vec<Vec<u8>>> {
        Box::pin(async {
            let export: Subject = self.get(&path(subject, "/export")).await?;
            let decoded = export.templates.iter().map(|text| BASE64_STANDARD.decode(text));
            decoded.collect::<Result<_, _>>().map_err(|error| Problem::new("bad-answer", error))
        })
    }

    fn enrol<'a>(&'a self, subject: &'a str, template: &'a [u8]) -> Pending<'a, ()> {
        let body = json!({
            "templates": [BASE64_STANDARD.encode(template)],
            "consent": "Enrolled from a scanner print on the demo page",
            "display_name": subject,
            "if_exists": "add",
        });
        let path = path(subject, "/enrol");
        Box::pin(
            async move { self.exchange(Method::POST, &path, Body::Json(body)).await.map(drop) },
        )
    }

    fn erase<'a>(&'a self, subject: &'a str) -> Pending<'a, ()> {
        let path = path(subject, "");
        Box::pin(async move { self.exchange(Method::DELETE, &path, Body::Empty).await.map(drop) })
    }

    fn open(&self, attempt: Attempt) -> Pending<'_, Rc<dyn DemoSession>> {
        let mut body = json!({
            "purpose": attempt.purpose,
            "subject": attempt.subject,
            "transaction_id": transaction_id(),
            "allow_upload": true,
            // People try a demo with the same picture again and again.
            "allow_replay": true,
        });
        if attempt.purpose == Purpose::Enrol {
            body["consent"] = json!(CONSENT);
            body["display_name"] = json!(attempt.subject);
            body["if_exists"] = json!("add");
            body["captures"] = json!(attempt.captures);
        }
        Box::pin(async {
            let Opened { id, token } =
                self.call(Method::POST, "sessions", Body::Json(body)).await?;
            let browser = Server { credential: Some(token), ..self.clone() };
            Ok(Rc::new(RemoteSession { backend: self.clone(), browser, id }) as Rc<dyn DemoSession>)
        })
    }
}

struct RemoteSession {
    backend: Server,
    browser: Server,
    id: String,
}

impl Session for RemoteSession {
    fn terms(&self) -> Pending<'_, Terms> {
        self.browser.terms()
    }

    fn submit<'a>(&'a self, template: &'a [u8]) -> Pending<'a, Answer> {
        self.browser.submit(template)
    }

    fn server(&self) -> Option<&Server> {
        Some(&self.browser)
    }
}

impl DemoSession for RemoteSession {
    fn decision(&self) -> Pending<'_, Option<Decision>> {
        async { Ok(self.backend.get::<State>(&format!("sessions/{}", self.id)).await?.decision) }
            .boxed_local()
    }
}
