//! `--models`, with a copy of the shipped ones that has another checksum.

use std::fs;
use std::path::Path;

use hoverprint_extract::{CpuInference, Inference};
use hoverprint_template::Template;
use serde_json::{Value, json};

use crate::fingers::capture;
use crate::server::{Folder, read};

const SERVE: [&str; 5] = ["serve", "--port", "0", "--models", "."];
/// The ONNX field `doc_string`, holding "x".
const REMARK: &[u8] = b"\x32\x01x";

#[test]
fn other_models_are_checked_served_and_required_of_browsers() {
    let (folder, shipped) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models"));
    folder.assert_refuses(&SERVE, "segmenter.onnx");
    let inference = CpuInference::load(|network| {
        let name = format!("{}.onnx", network.name());
        let file = [&fs::read(shipped.join(&name)).unwrap(), REMARK].concat();
        fs::write(folder.path(&name), &file).unwrap();
        file
    });
    let space = inference.unwrap().space();
    for name in ["calibration.json", "known-answers.bin"] {
        fs::copy(shipped.join(name), folder.path(name)).unwrap();
    }
    folder.assert_refuses(&SERVE, "is for other weights");
    let mut calibration: Value =
        serde_json::from_str(&read(&folder.path("calibration.json"))).unwrap();
    calibration["space"] = json!(space);
    fs::write(folder.path("calibration.json"), calibration.to_string()).unwrap();

    let server = folder.serve(&SERVE[3..]);
    let served = server.send("GET /models/calibration.json", &[], b"");
    assert_eq!(served.body["space"], json!(space));
    let tag = [("if-none-match", served.headers["etag"].to_str().unwrap())];
    assert_eq!(server.send("GET /models/calibration.json", &tag, b"").status, 304);

    let zipped =
        server.try_send("HEAD /models/calibration.json", &[("accept-encoding", "gzip")], b"");
    assert_eq!(zipped.unwrap().headers["content-encoding"], "gzip");

    server.enrol("alice", Template { space, ..capture(1, 0) }).ok();
    let session = server.open("verify", "alice", json!({}));
    let plan = server.call_as(&session.token, "GET /v1/capture", &Value::Null).ok();
    assert_eq!(plan["descriptor_space"], json!(space));
    server.submit(&session, &capture(1, 1)).assert_problem(409, "outdated-client");
    assert_eq!(
        server.submit(&session, &Template { space, ..capture(1, 1) }).ok()["status"],
        "done"
    );
}
