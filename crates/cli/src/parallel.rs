use indicatif::ProgressBar;
use rayon::prelude::*;

/// Maps on all cores and keeps the order. A thread that waits for a network takes on other work;
/// the bridge keeps it from starting another image then, so each thread holds only one.
pub fn map_images<T: Sync, R: Send>(
    images: &[T],
    progress: &ProgressBar,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results = images.iter().enumerate().par_bridge().map(|(index, image)| (index, work(image)));
    let mut results: Vec<_> = results.inspect(|_| progress.inc(1)).collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
