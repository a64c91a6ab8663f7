use crate::{Inference, InferenceError, Network};

/// PyTorch's outputs for [`probe`], at evenly scattered positions: little-endian floats, the same
/// number for each network.
const ANSWERS: &[u8] = include_bytes!("../../../models/known-answers.bin");
/// A prime, so that the positions visit every channel and cell.
const STRIDE: usize = 7919;
const TOLERANCE: f32 = 2e-3;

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
        for (index, answer) in answers.iter().enumerate() {
            let expected = f32::from_le_bytes(*answer);
            let actual = output.get(index * STRIDE % length).copied().unwrap_or(f32::NAN);
            let agrees = (actual - expected).abs() <= TOLERANCE * (1.0 + expected.abs());
            if !agrees {
                let name = network.name();
                return Err(InferenceError(format!("the {name} gave {actual}, not {expected}")));
            }
        }
    }
    Ok(())
}
