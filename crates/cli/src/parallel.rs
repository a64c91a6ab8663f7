use indicatif::ProgressBar;
use rayon::prelude::*;

/// The system's allocator returns each image's megabytes to the kernel. Fetching them again takes a
/// sixth of an extraction, and threads queue for it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Maps on all cores and keeps the order. The bridge hands out one image at a time, so that no
/// thread is left with a long tail.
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
