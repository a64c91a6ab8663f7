//! Line drawings on a 24 px grid.

use leptos::prelude::*;

pub const PRINT: &str = "M5.2 7.2A8.2 8.2 0 0 1 20.2 12v1.5M3.8 15.5V12q0-.9.2-1.7M6.2 19.2Q7 17 7 14v-2a5 5 0 0 1 7.6-4.3M16.5 9.8q.5 1 .5 2.2v2q0 3.4-1 6.2M9.3 21q1-2.7 1-7v-2a1.7 1.7 0 0 1 3.4 0v2.5M13.6 17.4q-.3 2.4-1 4.1M20.1 16.4l-.4 2";
pub const CHECK: &str = "M5 12.5l4.5 4.5L19 7.5";
pub const CROSS: &str = "M6.5 6.5l11 11m0-11l-11 11";
pub const ALERT: &str = "M12 6v7.5m0 4.2v.1";
pub const LOCK: &str = "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3";
pub const TORCH: &str = "M13 3L5.5 13.5H11L10.5 21 18.5 10.5H13z";
pub const PHONE: &str = "M8.5 3h7A1.5 1.5 0 0 1 17 4.5v15a1.5 1.5 0 0 1-1.5 1.5h-7A1.5 1.5 0 0 1 7 19.5v-15A1.5 1.5 0 0 1 8.5 3zM11 17.8h2";
pub const PAUSE: &str = "M9 6v12m6-12v12";

pub fn icon(path: &'static str) -> impl IntoView {
    view! { <svg class="hp-icon" viewBox="0 0 24 24" aria-hidden="true"><path d=path /></svg> }
}
