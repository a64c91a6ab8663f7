use std::collections::HashMap;
use std::path::Path;

use crate::extract::{CpuInference, Inference, InferenceError, Network, check_answers};

const CALIBRATION: &str = "calibration.json";
const KNOWN_ANSWERS: &str = "known-answers.bin";

/// The files of a folder that `./dev train` wrote, by name.
pub struct ModelFiles(HashMap<String, Vec<u8>>);

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("{0}: {1}")]
    File(String, String),
    #[error("{CALIBRATION} is for other weights; run `./dev train calibrate`")]
    Uncalibrated,
    #[error(transparent)]
    Network(#[from] InferenceError),
}

impl ModelFiles {
    pub fn read(folder: &Path) -> Result<Self, ModelError> {
        let names = Network::ALL
            .map(file_name)
            .into_iter()
            .chain([CALIBRATION, KNOWN_ANSWERS].map(String::from));
        let files = names.map(|name| {
            let bytes = std::fs::read(folder.join(&name)).map_err(|error| blame(&name, error))?;
            Ok((name, bytes))
        });
        files.collect::<Result<_, _>>().map(Self)
    }

    pub fn into_files(self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.0.into_iter()
    }

    pub(crate) fn load(&self) -> Result<CpuInference, ModelError> {
        let inference = CpuInference::load(|network| &self.0[&file_name(network)])?;
        let space = crate::matcher::add_calibration(&self.0[CALIBRATION]);
        if space.map_err(|error| blame(CALIBRATION, error))? != inference.space() {
            return Err(ModelError::Uncalibrated);
        }
        // Browsers make this check too. It is better to fail here than in front of a user.
        let answers = pollster::block_on(check_answers(&inference, &self.0[KNOWN_ANSWERS]));
        answers.map_err(|error| blame(KNOWN_ANSWERS, error))?;
        Ok(inference)
    }
}

fn file_name(network: Network) -> String {
    format!("{}.onnx", network.name())
}

fn blame(name: &str, error: impl ToString) -> ModelError {
    ModelError::File(name.to_owned(), error.to_string())
}
