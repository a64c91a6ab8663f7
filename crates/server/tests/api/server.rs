//! Starts the server on a free loopback port and talks to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use hoverprint_template::Template;
use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};
use ureq::tls::{Certificate, TlsConfig};

use crate::fingers::{enrolment, probe, with};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hoverprint-server");
pub const SUBJECTS: &str = "/v1/galleries/default/subjects";

pub struct Folder {
    root: TempDir,
    /// None for SQLite.
    pub database: Option<String>,
}

impl Folder {
    pub fn new() -> Self {
        Self { database: crate::database::create(), ..Self::on_sqlite() }
    }

    pub fn on_sqlite() -> Self {
        Self { root: TempDir::new().unwrap(), database: None }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn data(&self, name: &str) -> PathBuf {
        self.path("hoverprint-data").join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root.path()).env_remove("HOVERPRINT_DATABASE");
        command.envs(self.database.iter().map(|url| ("HOVERPRINT_DATABASE", url)));
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.command(PROGRAM).args(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn admin(&self, arguments: &[&str]) -> String {
        let output = self.run(&[&["admin"], arguments].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    #[track_caller]
    pub fn assert_refuses(&self, arguments: &[&str], cause: &str) {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{message}");
        assert!(message.contains(cause), "{message}");
    }

    pub fn key(&self, name: &str, options: &[&str]) -> String {
        self.admin(&[&["keys", "create", name], options].concat())
    }

    pub fn revoke(&self, name: &str) {
        let keys = self.admin(&["keys", "list"]);
        let mut keys = keys.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let key = keys.find(|key| key["name"] == name).unwrap();
        self.admin(&["keys", "revoke", key["id"].as_str().unwrap()]);
    }

    pub fn serve(&self, options: &[&str]) -> Server {
        self.serve_with(self.command(PROGRAM).args(["serve", "--port", "0"]).args(options))
    }

    pub fn serve_with(&self, command: &mut Command) -> Server {
        let log = self.path("log");
        let command = command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        let mut process = Process(command.spawn().unwrap());
        let mut stdout = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let line = stdout.next().unwrap_or_else(|| panic!("{}", read(&log))).unwrap();
        let port = line.strip_prefix("Listening on http://127.0.0.1:").unwrap();
        Server {
            url: format!("http://127.0.0.1:{port}"),
            key: fs::read_to_string(self.data("first-api-key")).unwrap_or_default().trim().into(),
            agent: agent(TlsConfig::default()),
            stdout,
            process,
        }
    }
}

fn agent(tls: TlsConfig) -> ureq::Agent {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    config.tls_config(tls).build().into()
}

pub fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub url: String,
    pub key: String,
    pub process: Process,
    agent: ureq::Agent,
    stdout: Lines<BufReader<ChildStdout>>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// A string, if it is not JSON.
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.body
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, code: &str) {
        assert_eq!((self.status, &self.body["code"]), (status, &json!(code)), "{self:?}");
        assert_eq!(self.headers["content-type"], "application/problem+json");
    }
}

pub struct Session {
    pub path: String,
    pub token: String,
    /// The body that redeems it.
    pub binding: Value,
}

impl Server {
    /// Trusts that one certificate.
    pub fn switch_to_https(&mut self, pem: &str) {
        self.url = self.stdout.next().unwrap().unwrap().replace("Listening on ", "");
        let provider = hoverprint_server::tls_provider();
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        self.agent =
            agent(tls.root_certs([Certificate::from_pem(pem.as_bytes()).unwrap()].into()).build());
    }

    pub fn call_without_key(&self, route: &str, body: &Value) -> Reply {
        self.send(route, &[("content-type", "application/json")], body.to_string().as_bytes())
    }

    pub fn try_send(&self, route: &str, headers: &[(&str, &str)], body: &[u8]) -> Option<Reply> {
        let (method, path) = route.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let response = match method {
            "POST" | "PUT" => self.agent.run(request.body(body).unwrap()),
            _ => self.agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.ok()?.into_parts();
        let text = body.read_to_string().ok()?;
        let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
        Some(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    pub fn send(&self, route: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        self.try_send(route, headers, body).expect("the server answers")
    }

    pub fn try_call_as(&self, credential: &str, route: &str, body: &Value) -> Option<Reply> {
        let bearer = format!("Bearer {credential}");
        let headers = [("authorization", bearer.as_str()), ("content-type", "application/json")];
        self.try_send(route, &headers, body.to_string().as_bytes())
    }

    pub fn call_as(&self, credential: &str, route: &str, body: &Value) -> Reply {
        self.try_call_as(credential, route, body).expect("the server answers")
    }

    pub fn call(&self, route: &str, body: &Value) -> Reply {
        self.call_as(&self.key, route, body)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call(&format!("GET {path}"), &Value::Null)
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call(&format!("DELETE {path}"), &Value::Null)
    }

    pub fn enrol_with(&self, subject: &str, templates: &[Template], options: Value) -> Reply {
        self.call(&format!("POST {SUBJECTS}/{subject}/enrol"), &with(enrolment(templates), options))
    }

    pub fn enrol(&self, subject: &str, template: Template) -> Reply {
        self.enrol_with(subject, &[template], json!({}))
    }

    pub fn verify(&self, subject: &str, template: Template) -> Reply {
        self.call(&format!("POST {SUBJECTS}/{subject}/verify"), &probe(&[template]))
    }

    pub fn identify(&self, template: Template) -> Value {
        self.call("POST /v1/galleries/default/identify", &probe(&[template])).ok()
    }

    pub fn subjects(&self) -> Vec<String> {
        column(&self.get(&format!("{SUBJECTS}?limit=1000")).ok()["subjects"], "subject")
    }

    #[track_caller]
    pub fn open_as(
        &self,
        key: &str,
        purpose: &str,
        subject: Option<&str>,
        terms: Value,
    ) -> Session {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let transaction = COUNT.fetch_add(1, Ordering::Relaxed).to_string();
        let binding =
            json!({"purpose": purpose, "subject": subject, "transaction_id": transaction});
        let terms =
            with(with(binding.clone(), json!({"consent": "I agree", "captures": 1})), terms);
        let opened = self.call_as(key, "POST /v1/sessions", &terms).ok();
        let path = format!("/v1/sessions/{}", opened["id"].as_str().unwrap());
        Session { path, token: opened["token"].as_str().unwrap().to_owned(), binding }
    }

    #[track_caller]
    pub fn open(&self, purpose: &str, subject: &str, terms: Value) -> Session {
        self.open_as(&self.key, purpose, Some(subject), terms)
    }

    pub fn post_bytes(&self, credential: &str, path: &str, bytes: &[u8]) -> Reply {
        let bearer = format!("Bearer {credential}");
        self.send(&format!("POST {path}"), &[("authorization", &bearer)], bytes)
    }

    pub fn submit(&self, session: &Session, template: &Template) -> Reply {
        self.post_bytes(&session.token, "/v1/capture", &template.encode().unwrap())
    }

    pub fn redeem(&self, session: &Session) -> Reply {
        self.call(&format!("POST {}/redeem", session.path), &session.binding)
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

pub fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().to_owned()).collect()
}

/// A server in a new folder. Drop order stops the server first.
pub fn start(options: &[&str]) -> (Folder, Server) {
    let folder = Folder::new();
    let server = folder.serve(options);
    (folder, server)
}

pub fn in_parallel<T: Send>(count: u64, work: impl Fn(u64) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || work(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
