//! The population-count kernels, compiled for each instruction set and chosen at run time.

use hoverprint_template::Embedding;
use multiversion::multiversion;

/// A core fetches several streams of memory faster than one.
const STREAMS: usize = 4;
const INDEX_BITS: u32 = 48;
/// Candidates that are compared with a query together.
const LANES: usize = 64;

/// For each query, its distance to the nearest candidate and that candidate's index.
///
/// A table holds the candidates' distances from each value of each four bits. A query then only
/// adds 16 rows of bytes, which is quicker than counting bits, and is SIMD on every target.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn nearest(queries: &[u64], candidates: &[u64]) -> Vec<(u32, usize)> {
    let rows_of = |query: u64| -> [u8; 16] {
        std::array::from_fn(|nibble| (16 * nibble) as u8 | (query >> (4 * nibble)) as u8 & 15)
    };
    let queries: Vec<_> = queries.iter().copied().map(rows_of).collect();
    // The index rides in the low bits, so one minimum finds both.
    let mut best = vec![u32::MAX; queries.len()];
    let mut table = Table([[0; LANES]; 256]);
    for (first, candidates) in (0..).step_by(LANES).zip(candidates.chunks(LANES)) {
        table.fill(candidates);
        for (rows, best) in queries.iter().zip(&mut best) {
            let [lane, bits] = table.nearest(rows).to_le_bytes().map(u32::from);
            *best = (*best).min(bits << 16 | (first + lane));
        }
    }
    best.into_iter().map(|best| (best >> 16, (best & 0xffff) as usize)).collect()
}

/// `[16 × nibble + value, candidate]`.
#[repr(align(64))]
struct Table([[u8; LANES]; 256]);

impl Table {
    #[inline(always)]
    fn fill(&mut self, candidates: &[u64]) {
        let mut bytes = [[0; LANES]; 8];
        for lane in 0..LANES {
            // Spare lanes repeat the first, which wins any tie.
            let code = candidates.get(lane).unwrap_or(&candidates[0]);
            bytes.iter_mut().zip(code.to_le_bytes()).for_each(|(row, byte)| row[lane] = byte);
        }
        for (rows, bytes) in self.0.as_chunks_mut::<32>().0.iter_mut().zip(&bytes) {
            for value in 0..16 {
                for (lane, byte) in bytes.iter().enumerate() {
                    rows[usize::from(value)][lane] = (byte & 15 ^ value).count_ones() as u8;
                    rows[usize::from(value) + 16][lane] = (byte >> 4 ^ value).count_ones() as u8;
                }
            }
        }
    }

    /// The distance in the high byte, and the lane in the low.
    #[inline(always)]
    fn nearest(&self, rows: &[u8; 16]) -> u16 {
        let mut bits = [0_u8; LANES];
        for &row in rows {
            bits.iter_mut().zip(&self.0[usize::from(row)]).for_each(|(sum, bits)| *sum += bits);
        }
        let mut best = u16::MAX;
        for (lane, bits) in (0..).zip(bits) {
            best = best.min(u16::from(bits) << 8 | lane);
        }
        best
    }
}

/// The indices of the `count` embeddings nearest to `probe`, nearest first. The scan is exact.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
pub fn shortlist(probe: &Embedding, gallery: &[Embedding], count: usize) -> Vec<usize> {
    let key = |index: usize, distance: u32| u64::from(distance) << INDEX_BITS | index as u64;
    let length = gallery.len() / STREAMS;
    let streams: [_; STREAMS] = std::array::from_fn(|stream| &gallery[stream * length..][..length]);
    let leftovers = STREAMS * length..gallery.len();
    let mut kept: Vec<u64> = leftovers.map(|at| key(at, probe.distance(&gallery[at]))).collect();
    let mut bar = key(0, Embedding::BITS + 1);
    for step in 0..length {
        let distances = distances(probe, streams.map(|embeddings| &embeddings[step]));
        if !any_within(distances, bar >> INDEX_BITS) {
            continue;
        }
        let distance = |stream: usize| u32::from((distances >> (16 * stream)) as u16);
        let keys = (0..STREAMS).map(|stream| key(stream * length + step, distance(stream)));
        kept.extend(keys.filter(|key| *key < bar));
        // Pruning now and then is cheaper than keeping a heap.
        if kept.len() / 2 > count {
            bar = *kept.select_nth_unstable(count).1;
            kept.truncate(count);
        }
    }
    kept.sort_unstable();
    kept.iter().take(count).map(|key| (key % (1 << INDEX_BITS)) as usize).collect()
}

/// One distance in each 16 bits, so that one test and one branch serve all four.
#[inline(always)]
fn distances(probe: &Embedding, others: [&Embedding; STREAMS]) -> u64 {
    // Summed in lanes: plainer forms are not vectorised, and take a third longer.
    let mut lanes = [0; 4];
    for (stream, other) in others.into_iter().enumerate() {
        for (lane, sum) in lanes.iter_mut().enumerate() {
            let bits = |word: usize| u64::from((probe.0[word] ^ other.0[word]).count_ones());
            *sum += (bits(lane) + bits(lane + 4)) << (16 * stream);
        }
    }
    lanes.iter().sum()
}

#[inline(always)]
fn any_within(distances: u64, limit: u64) -> bool {
    const EACH: u64 = 0x0001_0001_0001_0001;
    // A field's top bit is set by a distance beyond the limit.
    !(distances + (0x7fff - limit) * EACH) & (0x8000 * EACH) != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kernels_agree_with_plain_sorting() {
        let mut rng = fastrand::Rng::with_seed(1);
        let gallery: Vec<_> = (0..1001).map(|_| Embedding([(); 8].map(|()| rng.u64(..)))).collect();
        let mut sorted: Vec<usize> = (0..gallery.len()).collect();
        sorted.sort_by_key(|&index| gallery[7].distance(&gallery[index]));
        assert_eq!(shortlist(&gallery[7], &gallery, 50), sorted[..50]);
        assert_eq!(shortlist(&gallery[7], &gallery, 2000), sorted);
        assert_eq!(shortlist(&gallery[1000], &gallery, 1), [1000]);

        let equal = [gallery[7]; 43];
        assert_eq!(shortlist(&gallery[8], &equal, 5), [0, 1, 2, 3, 4]);

        let (queries, candidates) = gallery.as_slice().split_at(30);
        let [queries, candidates] =
            [queries, candidates].map(|part| part.iter().map(|code| code.0[0]).collect::<Vec<_>>());
        let plain = |query: &u64| {
            candidates.iter().map(|other| (query ^ other).count_ones()).zip(0..).min().unwrap()
        };
        assert_eq!(nearest(&queries, &candidates), queries.iter().map(plain).collect::<Vec<_>>());
    }
}
