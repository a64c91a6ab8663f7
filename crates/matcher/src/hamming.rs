//! The population-count kernels, compiled for each instruction set and chosen at run time.

use std::collections::BinaryHeap;

use hoverprint_template::Embedding;
use multiversion::multiversion;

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
    let mut kept = BinaryHeap::with_capacity(count.min(gallery.len()) + 1);
    let mut bar = u32::MAX;
    for (index, embedding) in gallery.iter().enumerate() {
        let distance = probe.distance(embedding);
        if distance < bar {
            kept.push((distance, index));
            if kept.len() > count {
                kept.pop();
                bar = kept.peek().map_or(0, |&(worst, _)| worst);
            }
        }
    }
    kept.into_sorted_vec().into_iter().map(|(_, index)| index).collect()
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

        let (queries, candidates) = gallery.as_slice().split_at(30);
        let [queries, candidates] =
            [queries, candidates].map(|part| part.iter().map(|code| code.0[0]).collect::<Vec<_>>());
        let plain = |query: &u64| {
            candidates.iter().map(|other| (query ^ other).count_ones()).zip(0..).min().unwrap()
        };
        assert_eq!(nearest(&queries, &candidates), queries.iter().map(plain).collect::<Vec<_>>());
    }
}
