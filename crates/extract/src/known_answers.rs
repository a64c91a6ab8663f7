use crate::{Inference, InferenceError, Network};

/// PyTorch's outputs for [`probe`], at evenly scattered positions: little-endian floats, the same
/// number for each network.
const ANSWERS: &[u8] = include_bytes!("../../../models/known-answers.bin");
/// A prime, so that the positions visit every channel and cell.
const STRIDE: usize = 7919;

fn probe(network: Network) -> Vec<f32> {
    let length = network.input_shape().iter().product();
    (0..length).map(|index: usize| (index * 131 % 251) as f32 / 125.0 - 1.0).collect()
}

/// Checks that a backend computes what PyTorch does with the shipped weights. Some GPUs and some
/// of wonnx's operators give wrong numbers without an error.
pub async fn check_known_answers(inference: &impl Inference) -> Result<(), InferenceError> {
    check_answers(inference, ANSWERS).await
}

/// [`check_known_answers`] for other weights, given their `known-answers.bin`.
pub async fn check_answers(inference: &impl Inference, file: &[u8]) -> Result<(), InferenceError> {
    if file.len() != ANSWERS.len() {
        return Err(InferenceError("known-answers.bin has the wrong length".into()));
    }
    let (answers, _) = file.as_chunks::<4>();
    for (network, answers) in
        Network::ALL.into_iter().zip(answers.chunks(answers.len() / Network::ALL.len()))
    {
        let output = inference.run(network, probe(network)).await?;
        let length: usize = network.output_shape().iter().product();
        let (mut misses, mut sizes) = (0.0, 0.0);
        for (index, answer) in answers.iter().enumerate() {
            let expected = f32::from_le_bytes(*answer);
            let actual = output.get(index * STRIDE % length).copied().unwrap_or(f32::NAN);
            misses += (actual - expected).powi(2);
            sizes += expected.powi(2);
        }
        let agrees = misses <= inference.tolerance().powi(2) * sizes;
        if !agrees {
            let (name, percent) = (network.name(), 100.0 * (misses / sizes).sqrt());
            return Err(InferenceError(format!("the {name} misses its answers by {percent:.2}%")));
        }
    }
    Ok(())
}
