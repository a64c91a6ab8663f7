//! Reads frames and files into pictures. The browser decodes every format but WSQ, and applies
//! the EXIF orientation as it does.

use glam::Vec2;
use hoverprint_extract::parameters::MAX_PIXELS;
use hoverprint_extract::{ExtractError, Picture};
use hoverprint_formats::wsq;
use image::buffer::ConvertBuffer;
use image::{RgbImage, RgbaImage};
use js_sys::{Uint8Array, Uint8ClampedArray};
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ImageBitmap, ImageData, OffscreenCanvas, OffscreenCanvasRenderingContext2d};

use crate::parameters::{GUIDANCE_PX, MAX_FILE_BYTES, WORKING_PIXELS};
use crate::protocol::Drawing;
use crate::{Problem, js};

/// A frame, scaled down for guidance.
pub struct Preview {
    pub picture: Picture,
    pub frame_px: Vec2,
    pub scale: f32,
    pub brightness: f32,
}

/// Takes an `ImageBitmap` or a `VideoFrame`.
pub fn preview(frame: &JsValue) -> Result<Preview, Problem> {
    let frame_px = Vec2::from(sides(frame).map(|side| side as f32));
    let scale = (GUIDANCE_PX / f64::from(frame_px.max_element())).min(1.0);
    let (width, height, rgba) = rasterise(frame, scale).map_err(js::problem("worker-failed"))?;
    let green: u32 = rgba.chunks_exact(4).map(|pixel| u32::from(pixel[1])).sum();
    let brightness = green as f32 / (255 * width * height) as f32;
    let picture = Picture::from_rgba(width, height, rgba)?;
    Ok(Preview { picture, frame_px, scale: scale as f32, brightness })
}

/// Swaps a `VideoFrame` for an `ImageBitmap`, so that the camera has its buffer back at once.
pub async fn release_video_frame(source: JsValue) -> Result<JsValue, Problem> {
    if js::get(&source, &["displayWidth"]).is_undefined() {
        return Ok(source);
    }
    let bitmap = js::create_image_bitmap(&source, &JsValue::UNDEFINED).await;
    js::call(&source, "close", &[]).ok();
    bitmap.map_err(js::problem("worker-failed"))
}

/// Takes an `ImageBitmap` or a file's `Blob`.
pub async fn read(source: JsValue) -> Result<Picture, Problem> {
    match source.dyn_into::<Blob>() {
        Ok(file) => read_file(&file).await,
        Err(frame) => read_frame(frame.unchecked_into()).await,
    }
}

async fn read_frame(bitmap: ImageBitmap) -> Result<Picture, Problem> {
    let fits = f64::from(bitmap.width()) * f64::from(bitmap.height()) <= WORKING_PIXELS;
    if fits && let Some(picture) = super::frame::copy(&bitmap).await {
        bitmap.close();
        return Ok(picture);
    }
    read_bitmap(bitmap)
}

async fn read_file(file: &Blob) -> Result<Picture, Problem> {
    if file.size() > MAX_FILE_BYTES {
        let (size, limit) = (file.size() / 1e6, MAX_FILE_BYTES / 1e6);
        let detail = format!("the file has {size:.0} MB, and the limit is {limit} MB");
        return Err(Problem::new("too-large", detail));
    }
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(js::problem("unreadable"))?;
    let bytes = Uint8Array::new(&buffer).to_vec();
    if wsq::is_wsq(&bytes) {
        let print = wsq::decode(&bytes).map_err(|error| Problem::new("unreadable", error))?;
        return Ok(Picture::from_gray(print.width(), print.height(), print.into_raw())?);
    }
    // The command line ignores colour profiles too.
    let options = js::dictionary(json!({ "colorSpaceConversion": "none" }));
    match js::create_image_bitmap(file, &options).await {
        Ok(bitmap) => read_bitmap(bitmap.unchecked_into()),
        Err(_) => Err(undecodable(&bytes)),
    }
}

/// Browsers give one error for every file that they cannot decode.
fn undecodable(bytes: &[u8]) -> Problem {
    use image::ImageFormat::{Bmp, Jpeg, Png, WebP};
    match (image::guess_format(bytes), bytes.get(4..12)) {
        (Ok(format @ (Jpeg | Png | WebP | Bmp)), _) => {
            Problem::new("unreadable", format!("the {format:?} file is cut short or damaged"))
        }
        (Ok(format), _) => {
            Problem::new("unknown-format", format!("this browser cannot read {format:?} files"))
        }
        (_, Some(b"ftypheic" | b"ftypheix" | b"ftypmif1")) => {
            Problem::new("heic", "this browser cannot read HEIC files")
        }
        _ => Problem::new("unknown-format", "the file is not an image"),
    }
}

fn read_bitmap(bitmap: ImageBitmap) -> Result<Picture, Problem> {
    let (width, height) = (bitmap.width(), bitmap.height());
    let pixels = f64::from(width) * f64::from(height);
    if pixels > MAX_PIXELS as f64 {
        bitmap.close();
        return Err(ExtractError::TooLarge(width, height).into());
    }
    let scale = (WORKING_PIXELS / pixels).sqrt().min(1.0);
    let (width, height, rgba) = rasterise(&bitmap, scale).map_err(js::problem("worker-failed"))?;
    Ok(Picture::from_rgba(width, height, rgba)?)
}

fn sides(frame: &JsValue) -> [f64; 2] {
    let side = |name| js::get(frame, &[name]).as_f64();
    [["width", "displayWidth"], ["height", "displayHeight"]]
        .map(|[of_bitmap, of_video]| side(of_bitmap).or(side(of_video)).unwrap_or_default())
}

fn rasterise(frame: &JsValue, scale: f64) -> Result<(u32, u32, Vec<u8>), JsValue> {
    let [width, height] = sides(frame).map(|side| (side * scale).floor().max(1.0));
    let canvas = OffscreenCanvas::new(width as u32, height as u32)?;
    let options = js::dictionary(json!({ "willReadFrequently": true }));
    let context: OffscreenCanvasRenderingContext2d = canvas
        .get_context_with_context_options("2d", &options)?
        .ok_or("the browser has no 2D canvas in workers")?
        .unchecked_into();
    let zero = JsValue::from(0);
    js::call(&context, "drawImage", &[frame, &zero, &zero, &width.into(), &height.into()])?;
    let pixels =
        js::call(&context, "getImageData", &[&zero, &zero, &width.into(), &height.into()])?;
    js::call(frame, "close", &[])?;
    // Safari holds a canvas's memory until it is resized.
    canvas.set_width(0);
    Ok((width as u32, height as u32, pixels.unchecked_into::<ImageData>().data().0))
}

pub fn drawing(name: &str, image: &RgbImage) -> Result<Drawing, Problem> {
    let rgba: RgbaImage = image.convert();
    // A copy, since posting a view of wasm memory would clone all of that memory.
    let copy = Uint8ClampedArray::from(rgba.as_raw().as_slice());
    let pixels = ImageData::new_with_js_u8_clamped_array(&copy, rgba.width());
    Ok(Drawing {
        name: name.to_owned(),
        pixels: pixels.map_err(js::problem("worker-failed"))?.into(),
    })
}
