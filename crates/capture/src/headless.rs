//! The arguments and answers of the headless API, which are the same in a browser and in Node.
//! `web/npm/headless.d.ts` describes them.

use hoverprint_matcher::threshold_for;
use hoverprint_template::Template;
use js_sys::{Reflect, Uint8Array};
use serde::de::DeserializeOwned;
use serde_json::json;
use wasm_bindgen::JsValue;

use crate::{Problem, js};

const DEFAULT_FALSE_MATCH_RATE: f64 = 1e-4;

/// An `Error` with a `code`.
impl From<Problem> for JsValue {
    fn from(Problem { code, detail }: Problem) -> Self {
        let error = js_sys::Error::new(&detail);
        Reflect::set(&error, &"code".into(), &code.into()).ok();
        error.into()
    }
}

/// One field of an object of options. Both may be absent.
pub fn option<T: DeserializeOwned>(options: &JsValue, name: &str) -> Result<Option<T>, Problem> {
    serde_wasm_bindgen::from_value(js::get(options, &[name]))
        .map_err(|error| Problem::new("invalid-argument", format!("{name}: {error}")))
}

pub fn extracted(encoded: &[u8], backend: &str) -> Result<JsValue, Problem> {
    let fingers = Template::decode(encoded)?.fingers.into_iter();
    let fingers: Vec<_> =
        fingers.map(|f| json!({ "position": f.position, "quality": f.quality })).collect();
    let answer = js::dictionary(json!({ "fingers": fingers, "backend": backend }));
    Reflect::set(&answer, &"template".into(), &Uint8Array::from(encoded)).ok();
    Ok(answer)
}

pub fn compared(score: f32, options: &JsValue) -> Result<JsValue, Problem> {
    let rate = option(options, "falseMatchRate")?.unwrap_or(DEFAULT_FALSE_MATCH_RATE);
    if !(rate > 0.0 && rate < 1.0) {
        return Err(Problem::new("invalid-argument", "falseMatchRate lies between 0 and 1"));
    }
    let threshold = threshold_for(rate, 1);
    let is_match = score >= threshold;
    Ok(js::dictionary(json!({ "score": score, "threshold": threshold, "match": is_match })))
}
