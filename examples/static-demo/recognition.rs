//! A `wasm-pack test` of the static demo's files, in a real browser. README.md, beside this file,
//! says how to run a copy of it.

use hoverprint_capture::browser::Engine;
use hoverprint_capture::js;
use hoverprint_capture::protocol::BackendChoice;
use hoverprint_matcher::DEFAULT_THRESHOLD;
use hoverprint_template::Kind;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

async fn template(engine: &Engine, person: u32, kind: Kind) -> Vec<u8> {
    let picture = engine.simulate(person, kind, 1).await.unwrap();
    engine.extract(picture.into(), Some(kind), false).await.unwrap().template.into_vec()
}

/// The test runner wraps each worker in a late import, which loses the first message to it.
fn restore_workers() {
    let original = js::get(&js_sys::global(), &["Worker", "prototype", "constructor"]);
    js_sys::Reflect::set(&js_sys::global(), &"Worker".into(), &original).unwrap();
}

#[wasm_bindgen_test]
async fn a_photo_matches_its_own_scanner_print_and_not_a_strangers() {
    restore_workers();
    let demo = option_env!("DEMO_URL").unwrap_or("http://127.0.0.1:8080/");
    let engine = Engine::new(demo.into(), BackendChoice::Cpu);
    let photo = template(&engine, 1, Kind::Photo).await;
    let own = template(&engine, 1, Kind::Contact).await;
    let strangers = template(&engine, 2, Kind::Contact).await;

    let results = engine.compare(photo, vec![own, strangers]).await.unwrap();
    assert!(results[0].score >= DEFAULT_THRESHOLD, "its own: {}", results[0].score);
    assert!(results[1].score < DEFAULT_THRESHOLD, "a stranger's: {}", results[1].score);
}
