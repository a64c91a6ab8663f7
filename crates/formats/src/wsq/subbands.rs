//! How the wavelet transform divides the image plane.

use std::ops::Range;

/// A stretch of one axis.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: usize,
    pub len: usize,
    /// The second half of a split has its spectrum reversed, so its own halves swap places.
    high_first: bool,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }

    /// Where the low-pass and the high-pass coefficients lie, counted from `start`.
    pub fn low_and_high(self) -> (Range<usize>, Range<usize>) {
        let [first, second] = Self { start: 0, ..self }.halves().map(Self::range);
        if self.high_first { (second, first) } else { (first, second) }
    }

    fn halves(self) -> [Self; 2] {
        let first = if self.high_first { self.len / 2 } else { self.len.div_ceil(2) };
        [
            Self { start: self.start, len: first, high_first: false },
            Self { start: self.start + first, len: self.len - first, high_first: true },
        ]
    }
}

#[derive(Clone, Copy)]
pub struct Region {
    pub x: Span,
    pub y: Span,
}

impl Region {
    pub fn area(self) -> usize {
        self.x.len * self.y.len
    }
}

/// The standard's tree, depth first: `S` is split in four, and `.` is a subband.
const TREE: &str = "S S S S S....... S.... S.... S.... \
                        S S.... S.... S.... S.... \
                        S S.... S.... S.... S.... \
                        . \
                      S.... S.... .";
/// The finest diagonal quarter is never coded.
pub const CODED_SUBBANDS: usize = 60;

pub struct Layout {
    /// Regions that are split in four, each before its parts.
    pub splits: Vec<Region>,
    /// The coded subbands, in the file's order.
    pub subbands: Vec<Region>,
}

impl Layout {
    pub fn new(width: usize, height: usize) -> Self {
        let whole = |len| Span { start: 0, len, high_first: false };
        let mut pending = vec![Region { x: whole(width), y: whole(height) }];
        let (mut splits, mut subbands) = (Vec::new(), Vec::new());
        for node in TREE.bytes().filter(|&node| node != b' ') {
            let region = pending.pop().expect("the tree has a node for each quarter");
            if node == b'S' {
                splits.push(region);
                let quarters =
                    region.y.halves().map(|y| region.x.halves().map(|x| Region { x, y }));
                pending.extend(quarters.into_iter().flatten().rev());
            } else {
                subbands.push(region);
            }
        }
        subbands.truncate(CODED_SUBBANDS);
        Self { splits, subbands }
    }
}
