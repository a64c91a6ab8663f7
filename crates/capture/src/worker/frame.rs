//! Copies a camera frame straight into wasm memory. A canvas copies it three times, into fresh
//! memory, and takes as long as the largest network.

use hoverprint_extract::Picture;
use wasm_bindgen::prelude::*;
use web_sys::ImageBitmap;

use crate::js;

#[wasm_bindgen]
extern "C" {
    type VideoFrame;

    #[wasm_bindgen(method, catch, js_name = copyTo)]
    fn copy_to(this: &VideoFrame, target: &mut [u8]) -> Result<JsValue, JsValue>;
}

/// `None` where the browser lacks WebCodecs, or the pixels are not plain, upright and opaque.
pub async fn copy(bitmap: &ImageBitmap) -> Option<Picture> {
    let options: JsValue = js::dictionary(serde_json::json!({ "timestamp": 0 }));
    let frame = js::construct("VideoFrame", &[bitmap, &options]).ok()?;
    let picture = read(frame.unchecked_ref(), bitmap.width(), bitmap.height()).await;
    js::call(&frame, "close", &[]).ok();
    picture
}

async fn read(frame: &VideoFrame, width: u32, height: u32) -> Option<Picture> {
    let format = js::get(frame, &["format"]).as_string()?;
    let is_turned = ["rotation", "flip"].iter().any(|name| js::get(frame, &[name]).is_truthy());
    let is_whole = js::get(frame, &["visibleRect", "width"]) == width
        && js::get(frame, &["visibleRect", "height"]) == height;
    if is_turned || !is_whole || !["RGBA", "RGBX", "BGRA", "BGRX"].contains(&format.as_str()) {
        return None;
    }
    let mut bytes = vec![0; 4 * width as usize * height as usize];
    js::settled(frame.copy_to(&mut bytes)).await.ok()?;

    let opaque: u32 = if format.ends_with('X') { 0xff00_0000 } else { 0 };
    let turn = if format.starts_with('B') { 16 } else { 0 };
    let mut all = u32::MAX;
    for pixel in bytes.as_chunks_mut::<4>().0 {
        let word = u32::from_le_bytes(*pixel) | opaque;
        all &= word;
        *pixel = (word & 0xff00_ff00 | (word & 0x00ff_00ff).rotate_left(turn)).to_le_bytes();
    }
    Picture::from_rgba(width, height, bytes).ok().filter(|_| all >> 24 == 0xff)
}
