use rten_simd::isa::GenericIsa;

use super::*;
use crate::weights::Weights;

const OUTPUTS: usize = 21;

fn noise(length: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| 2.0 * random.f32() - 1.0).collect()
}

fn plain(weights: &Weights, input: &Tensor, output: Shape) -> Vec<f32> {
    let (Weights { side, stride, inputs, .. }, shape) = (weights, input.shape);
    let mut sums = Vec::new();
    for (channel, taps) in weights.taps.chunks(inputs * side * side).enumerate() {
        for (y, x) in (0..output.height).flat_map(|y| (0..output.width).map(move |x| (y, x))) {
            let products = taps.iter().enumerate().filter_map(|(at, &tap)| {
                let row = (y * stride + at / side % side).checked_sub(side / 2)?;
                let column = (x * stride + at % side).checked_sub(side / 2)?;
                let value =
                    || input.values[(row * shape.width + column) * inputs + at / side.pow(2)];
                (row < shape.height && column < shape.width).then(|| f32::from(tap) * value())
            });
            let sum = products.sum::<f32>() * weights.scales[channel] + weights.bias[channel];
            sums.push(if weights.has_relu { sum.max(0.0) } else { sum });
        }
    }
    sums
}

/// Every form of the convolution, on every instruction set, is within 1% of the largest plain sum.
fn assert_agrees(weights: &Weights, input: &Tensor) {
    let [height, width] =
        [input.shape.height, input.shape.width].map(|n| n.div_ceil(weights.stride));
    let output = Shape { height, width, channels: 32 };
    let expected = plain(weights, input, output);
    let tolerance = 0.01 * rounded::reach(&expected)[0];
    let mut convolutions = vec![Convolution::Direct(Direct::new(weights, input.shape, output))];
    if Winograd::suits(weights, input.shape) {
        convolutions.push(Convolution::Winograd(Winograd::new(weights, input.shape, output)));
    }
    for convolution in &convolutions {
        let run = || Convolve(convolution, input);
        let mut results = vec![run().dispatch(), run().eval(GenericIsa::new())];
        #[cfg(target_arch = "x86_64")]
        results.extend(rten_simd::isa::Avx2Isa::new().map(|isa| run().eval(isa)));
        for result in results {
            for (found, expected) in result.to_planes(OUTPUTS).into_iter().zip(&expected) {
                assert!((found - expected).abs() <= tolerance, "{found}, not {expected}");
            }
        }
    }
}

fn weights(inputs: usize, side: usize, stride: usize, has_relu: bool) -> Weights {
    let taps = noise(OUTPUTS * inputs * side * side).into_iter().map(|tap| (127.0 * tap) as i8);
    let scales = (1..=OUTPUTS).map(|output| 0.01 + 1e-4 * output as f32).collect();
    Weights { taps: taps.collect(), scales, bias: noise(OUTPUTS), inputs, side, stride, has_relu }
}

#[test]
fn every_convolution_agrees_with_plain_sums_on_every_instruction_set() {
    for (inputs, side, stride, has_relu) in [
        (32, 3, 1, true),
        (16, 3, 1, false),
        (3, 5, 2, true),
        (1, 3, 1, true),
        (20, 1, 1, false),
        (16, 3, 2, true),
    ] {
        let shape = Shape { height: 23, width: 18, channels: inputs };
        let weights = weights(inputs, side, stride, has_relu);
        assert_agrees(&weights, &Tensor::from_planes(shape, &noise(shape.len())));
        assert_agrees(&weights, &Tensor::from_planes(shape, &vec![0.0; shape.len()]));
    }
}

#[test]
fn the_largest_weights_and_the_worst_inputs_do_not_overflow() {
    let mut weights = weights(128, 3, 1, false);
    weights.taps.fill(127);
    let shape = Shape { height: 12, width: 12, channels: 128 };
    // Signs in step with each row of Winograd's input transform.
    for signs in [[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [-1, 1, 1, -1], [1, -1, -1, 1]] {
        for least in [-1, 0] {
            let value = |at: usize| (signs[at / 12 % 4] * signs[at % 4]).max(least) as f32;
            let values: Vec<f32> = (0..shape.len()).map(value).collect();
            assert_agrees(&weights, &Tensor::from_planes(shape, &values));
        }
    }
}

#[test]
fn a_file_that_is_not_a_supported_network_is_refused() {
    let describer = include_bytes!("../../../models/describer.onnx");
    assert!(Model::load(describer, [1, 32, 32]).is_ok());
    assert_eq!(
        Model::load(describer, [2, 32, 32]).err(),
        Some(Error("this form of Conv is not supported".into()))
    );
    assert!(Model::load(&describer[..5000], [1, 32, 32]).is_err());
}
