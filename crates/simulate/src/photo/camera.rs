//! What a lens, a sensor and a phone's processing do to a picture.

use std::io::Cursor;

use glam::{Vec2, Vec3};
use hoverprint_raster::{Plane, mix, ramp};
use image::DynamicImage;
use image::RgbImage;
use image::codecs::jpeg::{JpegDecoder, JpegEncoder};

use crate::{Dice, Noise};

pub struct Camera {
    pub blur_px: f32,
    /// The further blur of the parts that are out of focus.
    defocus_px: f32,
    depth: Noise,
    motion_px: Vec2,
    noise_levels: f32,
    noise_blur_px: f32,
    /// Detail fainter than this is smoothed away.
    denoising_levels: f32,
    sharpening: f32,
    jpeg_quality: Option<u8>,
}

impl Camera {
    /// `px_per_skin_px` scales the flaws to the size of the ridges in the picture.
    pub fn random(severity: f32, px_per_skin_px: f32, dice: &mut Dice) -> Self {
        let noise_levels = dice.log_between(0.35, 1.0 + 3.0 * severity);
        Self {
            blur_px: px_per_skin_px * dice.between(0.2, 0.5 + 0.9 * severity),
            defocus_px: px_per_skin_px * dice.sometimes(0.5 * severity, 2.4),
            depth: Noise::new(dice, 130.0 * px_per_skin_px),
            motion_px: Vec2::from_angle(dice.angle())
                * px_per_skin_px
                * dice.sometimes(0.25 * severity, 4.5),
            noise_levels,
            noise_blur_px: dice.sometimes(0.5, 0.9),
            denoising_levels: dice.sometimes(0.35 * severity, 1.2 * noise_levels),
            sharpening: dice.sometimes(0.4, 1.5),
            jpeg_quality: dice.chance(0.25 * severity).then(|| dice.between(65.0, 95.0) as u8),
        }
    }

    pub fn record_colour(&self, light: &Plane<Vec3>, dice: &mut Dice) -> RgbImage {
        let channels = super::channels(light).map(|channel| self.record(&channel, dice).to_gray());
        let pixel = |x, y| channels.each_ref().map(|channel| channel[(x, y)][0]).into();
        RgbImage::from_fn(light.width as u32, light.height as u32, pixel)
    }

    /// Records one channel.
    pub fn record(&self, light: &Plane, dice: &mut Dice) -> Plane {
        let (width, height) = (light.width, light.height);
        let mut picture = light.blurred(self.blur_px);
        if self.defocus_px > 0.0 {
            let soft = picture.blurred(self.defocus_px);
            let share =
                Plane::from_fn(width, height, |pixel| ramp(self.depth.at(pixel).x, -0.7, 0.9));
            for ((level, soft), share) in
                picture.values.iter_mut().zip(soft.values).zip(share.values)
            {
                *level = mix(*level, soft, share);
            }
        }
        if self.motion_px != Vec2::ZERO {
            let along = |pixel: Vec2| {
                [-0.4, -0.13, 0.13, 0.4].map(|time| picture.sample(pixel + self.motion_px * time))
            };
            picture = Plane::from_fn(width, height, |pixel| along(pixel).iter().sum::<f32>() / 4.0);
        }
        let noise = picture.map(|_| dice.normal(self.noise_levels)).blurred(self.noise_blur_px);
        picture = picture.zip(&noise, |level, noise| level + noise);
        if self.denoising_levels + self.sharpening > 0.0 {
            picture = picture.zip(&picture.blurred(1.3), |level, smooth| {
                let faint = (level - smooth).clamp(-self.denoising_levels, self.denoising_levels);
                smooth + (level - smooth - faint) * (1.0 + self.sharpening)
            });
        }
        match self.jpeg_quality {
            Some(quality) => compressed(&picture, quality),
            None => picture.map(|level| level.clamp(0.0, 255.0)),
        }
    }
}

fn compressed(picture: &Plane, quality: u8) -> Plane {
    let mut file = Vec::new();
    let written =
        JpegEncoder::new_with_quality(&mut file, quality).encode_image(&picture.to_gray());
    let decoded =
        written.and_then(|()| DynamicImage::from_decoder(JpegDecoder::new(Cursor::new(&file))?));
    Plane::from_gray(&decoded.expect("JPEG in memory cannot fail").into_luma8())
}
