use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use crate::support::{Folder, hoverprint};

/// A server on a free loopback port, with its data in the folder `data`.
pub struct Server {
    process: Child,
    url: String,
    pub key: String,
}

impl Server {
    pub fn start(folder: &Folder) -> Self {
        let mut command = hoverprint(&folder.path(""), "serve --port 0 --data data");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("Listening on ").unwrap().to_owned();
        Self { process, url, key: folder.text("data/first-api-key").trim().to_owned() }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn get(&self, route: &str, header: (&str, &str)) -> ureq::http::Response<ureq::Body> {
        let request = ureq::get(format!("{}{route}", self.url)).header(header.0, header.1);
        request.config().proxy(None).http_status_as_error(false).build().call().unwrap()
    }

    pub fn json(&self, route: &str) -> serde_json::Value {
        let mut response = self.get(route, ("authorization", &format!("Bearer {}", self.key)));
        serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_server_answers_and_has_the_web_app_exactly_if_one_was_built() {
    let folder = Folder::empty();
    let server = Server::start(&folder);
    assert_eq!(server.json("/v1/galleries")["galleries"][0]["name"], "default");
    let mut page = server.get("/", ("accept", "text/html"));
    let text = page.body_mut().read_to_string().unwrap();
    match std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist/index.html"),
    ) {
        Ok(built) => {
            assert!(text == built && page.headers()["content-type"] == "text/html");
            let tag = page.headers()["etag"].to_str().unwrap();
            assert_eq!(server.get("/", ("if-none-match", tag)).status(), 304);
        }
        Err(_) => assert!(page.status() == 404 && text.contains("without the web app")),
    }
}
