//! JavaScript that web-sys does not bind, or binds apart for windows and workers.

use std::pin::pin;

use futures::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Function, Promise, Reflect};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::Problem;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn now_ms() -> f64;

    #[wasm_bindgen(catch, js_name = createImageBitmap)]
    pub async fn create_image_bitmap(
        source: &JsValue,
        options: &JsValue,
    ) -> Result<JsValue, JsValue>;
}

/// Follows a path of properties, and gives `undefined` where it breaks off.
pub fn get(target: &JsValue, path: &[&str]) -> JsValue {
    let step = |value, name: &&str| Reflect::get(&value, &(*name).into()).unwrap_or_default();
    path.iter().fold(target.clone(), step)
}

/// Calls a method that some browsers lack.
pub fn call(target: &JsValue, method: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    let function = get(target, &[method]).dyn_into::<Function>()?;
    function.apply(target, &arguments.iter().collect())
}

/// `new Class(…)`, for a global class.
pub fn construct(class: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    let class = get(&js_sys::global(), &[class]).dyn_into::<Function>()?;
    Reflect::construct(&class, &arguments.iter().collect())
}

pub async fn settled(promise: Result<JsValue, JsValue>) -> Result<JsValue, JsValue> {
    JsFuture::from(promise?.unchecked_into::<Promise>()).await
}

/// A dictionary argument, from `serde_json::json!`.
pub fn dictionary<T: JsCast>(value: serde_json::Value) -> T {
    let serializer = serde_wasm_bindgen::Serializer::json_compatible();
    value.serialize(&serializer).expect("JSON has a JavaScript form").unchecked_into()
}

pub fn message(error: &JsValue) -> String {
    get(error, &["message"]).as_string().unwrap_or_else(|| format!("{error:?}"))
}

pub fn problem(code: &'static str) -> impl Fn(JsValue) -> Problem {
    move |error| Problem::new(code, message(&error))
}

pub async fn within<T>(limit_ms: u32, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), TimeoutFuture::new(limit_ms)).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}
