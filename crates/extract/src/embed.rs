//! DeepPrint's fixed-length embedding, from the trunk's maps.

use hoverprint_template::Embedding;

use crate::describe::{Description, sign_bits};
use crate::{ExtractError, Inference, Maps, Network};

pub async fn embed(
    inference: &impl Inference,
    description: &Description,
) -> Result<Embedding, ExtractError> {
    let maps = Maps::infer(inference, Network::Embedder, network_input(description)).await?;
    let word = |word: usize| sign_bits((0..64).map(|bit| maps.value(64 * word + bit, 0)));
    Ok(Embedding(std::array::from_fn(word)))
}

/// `[72, 40, 28]`: the describer's maps, clipped and weighted by their reliability.
pub fn network_input(description: &Description) -> Vec<f32> {
    let weighted = description.maps.0.iter().map(|map| {
        map.zip(&description.reliability, |value, trust| value.clamp(-1.0, 1.0) * trust)
    });
    weighted.map(|map| map.values).collect::<Vec<_>>().concat()
}
