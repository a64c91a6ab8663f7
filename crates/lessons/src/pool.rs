//! The masters that lessons draw on. Each is grown when first needed, and kept on disk.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use hoverprint_simulate::{Dice, Master};
use hoverprint_template::Kind;
use rayon::prelude::*;

use crate::real::Capture;

const SYNTHETIC_FINGERS: usize = 3000;
const EXTRAS: usize = 400;
/// The share of draws that are traced from a real print.
const REAL_SHARE: f32 = 0.45;

pub struct Pool<'a> {
    real: Vec<&'a Capture>,
    cache: PathBuf,
    /// Synthetic fingers, then real ones: each with its twin.
    masters: Vec<[OnceLock<Master>; 2]>,
}

impl<'a> Pool<'a> {
    pub fn new(prints: &'a [Capture], cache: PathBuf) -> anyhow::Result<Self> {
        fs::create_dir_all(&cache)?;
        let real: Vec<_> = prints
            .iter()
            .filter(|print| print.kind == Kind::Contact && !print.is_held_out())
            .collect();
        real.par_iter().try_for_each(|print| print.open().map(drop))?;
        let masters = (0..SYNTHETIC_FINGERS + real.len()).map(|_| Default::default()).collect();
        Ok(Self { real, cache, masters })
    }

    pub fn draw_index(&self, dice: &mut Dice) -> usize {
        if !self.real.is_empty() && dice.chance(REAL_SHARE) {
            SYNTHETIC_FINGERS + dice.below(self.real.len())
        } else {
            Self::draw_synthetic_index(dice)
        }
    }

    pub fn draw_synthetic_index(dice: &mut Dice) -> usize {
        dice.below(SYNTHETIC_FINGERS)
    }

    pub fn draw(&self, dice: &mut Dice) -> &Master {
        self.master(self.draw_index(dice))
    }

    /// One of a few, for where the ridges hardly show: growing a master costs more than a picture.
    pub fn draw_extra(&self, dice: &mut Dice) -> &Master {
        self.master(dice.below(EXTRAS))
    }

    /// The same for two prints of one finger.
    pub fn finger_of(&self, index: usize) -> usize {
        self.print(index).map_or(index, |print| Self::real_finger(print.finger))
    }

    /// [`Self::finger_of`] for a capture's finger.
    pub fn real_finger(finger: usize) -> usize {
        SYNTHETIC_FINGERS + finger
    }

    pub fn master(&self, index: usize) -> &Master {
        self.cached(index, 0, |dice| match self.print(index) {
            Some(print) => Master::trace(&print.open().expect("it was opened before").luma(), dice),
            None => Master::random(dice),
        })
    }

    pub fn twin(&self, index: usize) -> &Master {
        self.cached(index, 1, |dice| self.master(index).twin(dice))
    }

    fn print(&self, index: usize) -> Option<&Capture> {
        index.checked_sub(SYNTHETIC_FINGERS).map(|index| self.real[index])
    }

    fn cached(&self, index: usize, slot: usize, grow: impl FnOnce(&mut Dice) -> Master) -> &Master {
        self.masters[index][slot].get_or_init(|| {
            let source = self.print(index).map(|print| print.path.as_os_str().as_encoded_bytes());
            let name =
                source.map_or(index.to_string(), |path| format!("{:08x}", crc32fast::hash(path)));
            let path = self.cache.join(format!("{name}-{slot}.master"));
            let stored = fs::read(&path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
            stored.unwrap_or_else(|| {
                let master = grow(&mut Dice::branch(index as u64, 100 + slot as u64));
                fs::write(&path, postcard::to_allocvec(&master).expect("a master serialises"))
                    .expect("the cache is writable");
                master
            })
        })
    }
}
