//! Entropy coding: the counterpart of [`super::huffman`].

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::huffman::{
    MAX_CODE_BITS, MAX_SHORT_RUN, NEGATIVE_8, NEGATIVE_16, POSITIVE_8, POSITIVE_16, RUN_8, RUN_16,
    ZERO_SYMBOL,
};

/// A symbol that never occurs. It takes the code of all ones, which padding could be mistaken for.
const RESERVED: usize = 256;

/// A symbol, and the plain bits that follow its code.
pub struct Token {
    symbol: u8,
    extra: u16,
    extra_bits: u8,
}

impl Token {
    fn alone(symbol: u8) -> Self {
        Self { symbol, extra: 0, extra_bits: 0 }
    }

    fn escape([short, long]: [u8; 2], extra: u16) -> Self {
        let (symbol, extra_bits) = if extra < 256 { (short, 8) } else { (long, 16) };
        Self { symbol, extra, extra_bits }
    }
}

pub fn tokenize(bins: &[i16]) -> Vec<Token> {
    let runs = bins.chunk_by(|&a, &b| a == 0 && b == 0).flat_map(|run| run.chunks(u16::MAX.into()));
    let tokens = runs.map(|run| match run[0] {
        0 if run.len() <= MAX_SHORT_RUN.into() => Token::alone(run.len() as u8),
        0 => Token::escape([RUN_8, RUN_16], run.len() as u16),
        bin @ -73..=74 => Token::alone((i32::from(bin) + ZERO_SYMBOL) as u8),
        bin @ ..0 => Token::escape([NEGATIVE_8, NEGATIVE_16], bin.unsigned_abs()),
        bin => Token::escape([POSITIVE_8, POSITIVE_16], bin.unsigned_abs()),
    });
    tokens.collect()
}

pub struct Codebook {
    /// Each symbol that occurs, after its code's length, in the order of the codes.
    symbols: Vec<(usize, usize)>,
}

impl Codebook {
    pub fn new<'a>(tokens: impl Iterator<Item = &'a Token>) -> Self {
        let mut counts = [0_usize; RESERVED];
        tokens.for_each(|token| counts[usize::from(token.symbol)] += 1);
        loop {
            let lengths = code_lengths(&counts);
            if lengths.iter().all(|&bits| bits <= MAX_CODE_BITS) {
                let used = lengths.into_iter().zip(0..RESERVED).filter(|&(bits, _)| bits > 0);
                let mut symbols: Vec<_> = used.collect();
                symbols.sort_unstable();
                return Self { symbols };
            }
            // Flatter counts make a shallower tree.
            counts.iter_mut().for_each(|count| *count = count.div_ceil(2));
        }
    }

    /// The count of codes of each length, then the symbols.
    pub fn table(&self) -> Vec<u8> {
        let mut table = vec![0; MAX_CODE_BITS];
        for &(bits, symbol) in &self.symbols {
            table[bits - 1] += 1;
            table.push(symbol as u8);
        }
        table
    }

    pub fn write(&self, tokens: &[Token], out: &mut Vec<u8>) {
        let mut codes = [(0, 0); RESERVED];
        let mut start = 0_u64;
        for &(bits, symbol) in &self.symbols {
            codes[symbol] = (start >> (MAX_CODE_BITS - bits), bits);
            start += 1 << (MAX_CODE_BITS - bits);
        }
        let (mut pending, mut pending_bits) = (0_u64, 0);
        let mut put = |(value, bits): (u64, usize)| {
            pending = pending << bits | value;
            pending_bits += bits;
            while pending_bits >= 8 {
                pending_bits -= 8;
                let byte = (pending >> pending_bits) as u8;
                out.push(byte);
                out.extend((byte == 0xff).then_some(0));
            }
        };
        for token in tokens {
            put(codes[usize::from(token.symbol)]);
            put((token.extra.into(), token.extra_bits.into()));
        }
        // Seven ones complete a started byte, and are dropped otherwise.
        put((0x7f, 7));
    }
}

fn code_lengths(counts: &[usize; RESERVED]) -> [usize; RESERVED + 1] {
    let used = counts.iter().copied().zip(0..).filter(|&(count, _)| count > 0);
    let leaves = used.chain([(0, RESERVED)]).map(|(count, symbol)| Reverse((count, vec![symbol])));
    let mut trees: BinaryHeap<_> = leaves.collect();
    let mut lengths = [0; RESERVED + 1];
    while let (Some(Reverse(a)), Some(Reverse(b))) = (trees.pop(), trees.pop()) {
        let symbols = [a.1, b.1].concat();
        symbols.iter().for_each(|&symbol| lengths[symbol] += 1);
        trees.push(Reverse((a.0 + b.0, symbols)));
    }
    lengths
}
