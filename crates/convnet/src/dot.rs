//! The one instruction that rten's SIMD lacks: 16-bit products, summed in pairs.
#![allow(unsafe_code, reason = "intrinsics of an instruction set that is chosen at run time")]

#[cfg(any(target_arch = "x86_64", target_arch = "wasm32"))]
use std::mem::transmute_copy as cast;

use rten_simd::ops::{IntOps, NumOps};
use rten_simd::{Isa, Simd};

/// Lane `n` is `a[2n] * b[2n] + a[2n + 1] * b[2n + 1]`.
#[inline(always)]
pub(crate) fn dot<I: Isa>(isa: I, a: I::I16, b: I::I16) -> I::I32 {
    // SAFETY: rten has one instruction set of each width, an `I` exists only where the processor
    // has it, and its AVX-512 includes BW. Each cast is between vectors of the matched size.
    match size_of::<I::I16>() {
        #[cfg(target_arch = "x86_64")]
        64 => unsafe { cast(&std::arch::x86_64::_mm512_madd_epi16(cast(&a), cast(&b))) },
        #[cfg(target_arch = "x86_64")]
        32 => unsafe { cast(&std::arch::x86_64::_mm256_madd_epi16(cast(&a), cast(&b))) },
        #[cfg(target_arch = "x86_64")]
        16 => unsafe { cast(&std::arch::x86_64::_mm_madd_epi16(cast(&a), cast(&b))) },
        #[cfg(target_arch = "wasm32")]
        16 => unsafe { cast(&std::arch::wasm32::i32x4_dot_i16x8(cast(&a), cast(&b))) },
        _ => portable(isa, a, b),
    }
}

#[inline(always)]
fn portable<I: Isa>(isa: I, a: I::I16, b: I::I16) -> I::I32 {
    let ops = isa.i32();
    let (a, b) = (a.reinterpret_cast(), b.reinterpret_cast());
    let (even_a, even_b) = (ops.shift_left::<16>(a), ops.shift_left::<16>(b));
    let even = ops.mul(ops.shift_right::<16>(even_a), ops.shift_right::<16>(even_b));
    ops.mul_add(ops.shift_right::<16>(a), ops.shift_right::<16>(b), even)
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;
    use rten_simd::ops::BitOps;

    use super::*;

    #[test]
    fn the_portable_form_sums_pairs_as_the_instruction_does() {
        let isa = GenericIsa::new();
        let a = isa.i16().load(&[1, 2, -3, 4, 32767, 32767, -32767, -5]);
        let b = isa.i16().load(&[5, 6, 7, -8, 32767, 32767, 9, -1]);
        for sums in [portable(isa, a, b), dot(isa, a, b)] {
            assert_eq!(sums.to_array(), [17, -53, 2 * 32767 * 32767, 5 - 9 * 32767]);
        }
    }
}
