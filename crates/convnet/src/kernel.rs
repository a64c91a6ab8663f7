//! The innermost loop: a few rows of activations times one panel of weights.
//!
//! Closures and iterator adapters are avoided around SIMD operations, because one that is not
//! inlined loses the instruction set that was chosen at run time.
#![allow(clippy::needless_range_loop)]

use rten_simd::ops::{BitOps, NumOps, ToFloat};
use rten_simd::{Isa, Simd};

use crate::dot::dot;
use crate::weights::{Finish, Line, PANEL};

/// The sums of `ROWS` pixels for one panel, held in registers.
pub(crate) struct Block<I: Isa, const VECTORS: usize, const ROWS: usize>([[I::I32; VECTORS]; ROWS]);

impl<I: Isa, const VECTORS: usize, const ROWS: usize> Block<I, VECTORS, ROWS> {
    #[inline(always)]
    pub fn new(isa: I) -> Self {
        Self([[isa.i32().zero(); VECTORS]; ROWS])
    }

    /// Adds the values from each row's start, two for each line, times their weights.
    #[inline(always)]
    pub fn add(&mut self, isa: I, values: &[i16], starts: &[usize; ROWS], weights: &[Line]) {
        let ops = isa.i32();
        let mut rows: [&[[i16; 2]]; ROWS] = [&[]; ROWS];
        for row in 0..ROWS {
            rows[row] = &values[starts[row]..].as_chunks().0[..weights.len()];
        }
        for index in 0..weights.len() {
            let line = isa.i16().load_many::<VECTORS>(&weights[index].0);
            for row in 0..ROWS {
                let pair = ops.splat(bytemuck::cast(rows[row][index])).reinterpret_cast();
                for vector in 0..VECTORS {
                    self.0[row][vector] =
                        ops.add(self.0[row][vector], dot(isa, pair, line[vector]));
                }
            }
        }
    }

    /// Stores each sum times `scale`.
    #[inline(always)]
    pub fn store(&self, isa: I, scale: f32, target: &mut [f32], step: usize) {
        let ops = isa.f32();
        for row in 0..ROWS {
            let target = &mut target[row * step..][..PANEL];
            for vector in 0..VECTORS {
                let sum = isa.i32().to_float(self.0[row][vector]);
                ops.store(ops.mul(sum, ops.splat(scale)), &mut target[vector * ops.len()..]);
            }
        }
    }

    /// Stores the values of the panel that starts at `channel`.
    #[inline(always)]
    pub fn finish(
        &self,
        isa: I,
        (finish, unit): (&Finish, f32),
        channel: usize,
        target: &mut [f32],
        step: usize,
    ) {
        let ops = isa.f32();
        for vector in 0..VECTORS {
            let channel = channel + vector * ops.len();
            let finisher = Finisher::new(isa, finish, unit, channel);
            for row in 0..ROWS {
                let value = finisher.value(isa, isa.i32().to_float(self.0[row][vector]));
                ops.store(value, &mut target[row * step + channel..]);
            }
        }
    }
}

/// A [`Finish`] for one vector of channels.
pub(crate) struct Finisher<I: Isa> {
    scale: I::F32,
    bias: I::F32,
    floor: I::I32,
}

impl<I: Isa> Finisher<I> {
    /// `unit` is what one step of the input is worth.
    #[inline(always)]
    pub fn new(isa: I, finish: &Finish, unit: f32, channel: usize) -> Self {
        let ops = isa.f32();
        Self {
            scale: ops.mul(ops.load(&finish.scales[channel..]), ops.splat(unit)),
            bias: ops.load(&finish.bias[channel..]),
            floor: isa.i32().splat(finish.floor),
        }
    }

    #[inline(always)]
    pub fn value(&self, isa: I, sum: I::F32) -> I::F32 {
        let value = isa.f32().mul_add(sum, self.scale, self.bias);
        isa.i32().max(value.reinterpret_cast(), self.floor).reinterpret_cast()
    }
}
