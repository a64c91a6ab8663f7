//! Entropy decoding: Huffman symbols for quantised coefficients and for runs of zeros.

use bytes::Buf;

use crate::FormatError;
use crate::error::{require, take};

pub const MAX_CODE_BITS: usize = 16;
pub const MAX_SHORT_RUN: u8 = 100;
pub const POSITIVE_8: u8 = 101;
pub const NEGATIVE_8: u8 = 102;
pub const POSITIVE_16: u8 = 103;
pub const NEGATIVE_16: u8 = 104;
pub const RUN_8: u8 = 105;
pub const RUN_16: u8 = 106;
/// Symbols above [`RUN_16`] stand for their distance from this one.
pub const ZERO_SYMBOL: i32 = 180;

/// Codes up to this long, which are nearly all that occur, take one look-up.
const FAST_BITS: usize = 10;

#[derive(Clone, Copy, Default)]
struct Code {
    symbol: u8,
    /// Zero where no code fits.
    bits: u8,
}

pub struct Table {
    fast: Box<[Code; 1 << FAST_BITS]>,
    /// The longer codes, each with the first 16-bit pattern past it, ascending.
    slow: Vec<(u32, Code)>,
}

impl Table {
    /// Unlike JPEG, this accepts a code of all ones, which NIST's reference files use.
    pub fn parse(body: &mut &[u8]) -> Result<Self, FormatError> {
        let mut table = Self { fast: Box::new([Code::default(); _]), slow: Vec::new() };
        let mut start = 0_usize;
        for (bits, &count) in (1..).zip(take(body, MAX_CODE_BITS)?) {
            for _ in 0..count {
                let code = Code { symbol: body.try_get_u8()?, bits: bits as u8 };
                let end = start + (1 << (MAX_CODE_BITS - bits));
                require(end <= 1 << MAX_CODE_BITS, "a Huffman table has too many codes")?;
                if bits <= FAST_BITS {
                    let unused = MAX_CODE_BITS - FAST_BITS;
                    table.fast[start >> unused..end >> unused].fill(code);
                } else {
                    table.slow.push((end as u32, code));
                }
                start = end;
            }
        }
        Ok(table)
    }

    #[inline]
    fn code_at(&self, window: u64) -> Code {
        let code = self.fast[(window >> (64 - FAST_BITS)) as usize];
        if code.bits > 0 {
            return code;
        }
        let pattern = (window >> (64 - MAX_CODE_BITS)) as u32;
        let index = self.slow.partition_point(|&(end, _)| end <= pattern);
        self.slow.get(index).map_or(Code::default(), |&(_, code)| code)
    }
}

/// The quantised coefficients of all coded subbands, end to end. Most are zero.
#[derive(Default)]
pub struct Coefficients {
    pub count: usize,
    /// Each value with its index, ascending.
    pub nonzero: Vec<(u32, i32)>,
}

impl Coefficients {
    /// Appends one block's coefficients, and leaves `rest` at the marker that ends it.
    pub fn read_block(
        &mut self,
        rest: &mut &[u8],
        table: &Table,
        expected: usize,
    ) -> Result<(), FormatError> {
        let mut data = unstuff(rest)?;
        let end = data.len() * 8;
        data.extend([0; 8]);
        self.nonzero.reserve(end / 4);
        let mut position = 0;
        while position < end && self.count < expected {
            let word = data[position / 8..].first_chunk().expect("the data is padded");
            let window = u64::from_be_bytes(*word) << (position % 8);
            let Code { symbol, bits } = table.code_at(window);
            if bits == 0 || position + usize::from(bits) > end {
                return require(end - position < 8, "the WSQ data holds an unknown Huffman code");
            }
            position += usize::from(bits);
            let mut extra = |count: usize| {
                position += count;
                (window << bits >> (64 - count)) as i32
            };
            let (zeros, value) = match symbol {
                0..=MAX_SHORT_RUN => (symbol.into(), 0),
                POSITIVE_8 => (0, extra(8)),
                NEGATIVE_8 => (0, -extra(8)),
                POSITIVE_16 => (0, extra(16)),
                NEGATIVE_16 => (0, -extra(16)),
                RUN_8 => (extra(8), 0),
                RUN_16 => (extra(16), 0),
                _ => (0, i32::from(symbol) - ZERO_SYMBOL),
            };
            if value != 0 {
                self.nonzero.push((self.count as u32, value));
            }
            self.count += (zeros as usize).max(1);
        }
        Ok(())
    }
}

/// The bytes up to the next marker, less the zero that follows each 0xff.
fn unstuff(rest: &mut &[u8]) -> Result<Vec<u8>, FormatError> {
    let mut data = Vec::new();
    loop {
        let plain = rest.iter().position(|&byte| byte == 0xff).ok_or(FormatError::Truncated)?;
        data.extend_from_slice(take(rest, plain)?);
        let Some(after) = rest.strip_prefix(&[0xff, 0]) else { return Ok(data) };
        data.push(0xff);
        *rest = after;
    }
}
