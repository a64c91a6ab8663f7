//! The population-count kernels, compiled for each instruction set and chosen at run time.

use hoverprint_template::Embedding;
use multiversion::multiversion;

/// A core fetches several streams of memory faster than one.
const STREAMS: usize = 4;
const INDEX_BITS: u32 = 48;

/// For each query, its distance to the nearest candidate and that candidate's index.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
pub fn nearest(queries: &[u64], candidates: &[u64]) -> Vec<(u32, usize)> {
    let mut found = Vec::with_capacity(queries.len());
    for query in queries {
        // The index rides in the low bits, so one vector minimum finds both.
        let mut best = u32::MAX;
        for (index, candidate) in candidates.iter().enumerate() {
            best = best.min((query ^ candidate).count_ones() << 16 | index as u32);
        }
        found.push((best >> 16, (best & 0xffff) as usize));
    }
    found
}

/// The indices of the `count` embeddings nearest to `probe`, nearest first. The scan is exact.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
pub fn shortlist(probe: &Embedding, gallery: &[Embedding], count: usize) -> Vec<usize> {
    let key = |index: usize, distance: u32| u64::from(distance) << INDEX_BITS | index as u64;
    let length = gallery.len() / STREAMS;
    let streams: [_; STREAMS] = std::array::from_fn(|stream| &gallery[stream * length..][..length]);
    let leftovers = STREAMS * length..gallery.len();
    let mut kept: Vec<u64> = leftovers.map(|at| key(at, probe.distance(&gallery[at]))).collect();
    let mut bar = u64::MAX;
    for step in 0..length {
        for (stream, embeddings) in streams.iter().enumerate() {
            let key = key(stream * length + step, probe.distance(&embeddings[step]));
            if key < bar {
                kept.push(key);
                // Pruning now and then is cheaper than keeping a heap.
                if kept.len() / 2 > count {
                    bar = *kept.select_nth_unstable(count).1;
                    kept.truncate(count);
                }
            }
        }
    }
    kept.sort_unstable();
    kept.iter().take(count).map(|key| (key % (1 << INDEX_BITS)) as usize).collect()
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

        let (queries, candidates) = gallery.as_slice().split_at(30);
        let [queries, candidates] =
            [queries, candidates].map(|part| part.iter().map(|code| code.0[0]).collect::<Vec<_>>());
        let plain = |query: &u64| {
            candidates.iter().map(|other| (query ^ other).count_ones()).zip(0..).min().unwrap()
        };
        assert_eq!(nearest(&queries, &candidates), queries.iter().map(plain).collect::<Vec<_>>());
    }
}
