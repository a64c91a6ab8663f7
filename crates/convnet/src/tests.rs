use rten_simd::isa::GenericIsa;

use super::*;
use crate::kernel::Weights;

fn wave(length: usize) -> Vec<f32> {
    (0..length).map(|index| (index as f32 * 1.37).sin()).collect()
}

fn plain(weights: &Weights, input: &Tensor, output: Shape) -> Vec<f32> {
    let Weights { side, stride, inputs, .. } = *weights;
    let padded = input.padded(side / 2, input.shape.height + side, input.shape.width + side);
    let mut sums = Vec::new();
    for (bias, taps) in weights.bias.iter().zip(weights.taps.chunks(inputs * side * side)) {
        for (y, x) in (0..output.height).flat_map(|y| (0..output.width).map(move |x| (y, x))) {
            let products = taps.iter().enumerate().map(|(at, tap)| {
                let (row, column) = (y * stride + at / side % side, x * stride + at % side);
                tap * padded.values
                    [(row * padded.shape.width + column) * inputs + at / (side * side)]
            });
            sums.push((bias + products.sum::<f32>()).max(weights.floor));
        }
    }
    sums
}

#[test]
fn every_convolution_agrees_with_plain_sums_on_every_instruction_set() {
    for (inputs, side, stride, floor) in [
        (32, 3, 1, 0.0),
        (16, 3, 1, f32::MIN),
        (3, 5, 2, 0.0),
        (20, 1, 1, f32::MIN),
        (16, 3, 2, 0.0),
    ] {
        let weights = Weights {
            taps: wave(21 * inputs * side * side),
            bias: wave(21),
            inputs,
            side,
            stride,
            floor,
        };
        let shape = Shape { height: 23, width: 18, channels: inputs };
        let input = Tensor::from_planes(shape, &wave(shape.len()));
        let output = Shape { height: 23_usize.div_ceil(stride), width: 18 / stride, channels: 32 };
        let mut convolutions = vec![Convolution::Direct(Direct::new(&weights, shape, output))];
        if Winograd::suits(&weights, shape) {
            convolutions.push(Convolution::Winograd(Winograd::new(&weights, shape, output)));
        }
        for convolution in &convolutions {
            let run = || Convolve(convolution, &input);
            let mut results = vec![run().dispatch(), run().eval(GenericIsa::new())];
            #[cfg(target_arch = "x86_64")]
            results.extend(rten_simd::isa::Avx2Isa::new().map(|isa| run().eval(isa)));
            for result in results {
                let misses = result.to_planes(21).into_iter().zip(plain(&weights, &input, output));
                assert!(
                    misses
                        .map(|(found, expected)| (found - expected).abs())
                        .all(|miss| miss < 2e-3)
                );
            }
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
