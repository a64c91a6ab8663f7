//! The networks that this server and its browsers use.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use hoverprint_extract::{CpuInference, DESCRIPTOR_SPACE, Inference, Network, check_answers};
use hoverprint_template::DescriptorSpace;

const CALIBRATION: &str = "calibration.json";
const KNOWN_ANSWERS: &str = "known-answers.bin";

/// By default the bundled ones, which load with the first image.
#[derive(Default)]
pub struct Models {
    inference: OnceLock<CpuInference>,
    /// A folder's files by name, as they were when they were checked.
    pub files: HashMap<String, Bytes>,
}

impl Models {
    pub fn load(folder: &Path) -> Result<Self> {
        let file_name = |network: Network| format!("{}.onnx", network.name());
        let names = Network::ALL.map(file_name).into_iter();
        let mut files = HashMap::<String, Bytes>::new();
        for name in names.chain([CALIBRATION, KNOWN_ANSWERS].map(String::from)) {
            let bytes = std::fs::read(folder.join(&name)).with_context(|| name.clone())?;
            files.insert(name, bytes.into());
        }
        let inference = CpuInference::load(|network| files[&file_name(network)].to_vec())?;
        let space =
            hoverprint_matcher::add_calibration(&files[CALIBRATION]).context(CALIBRATION)?;
        ensure!(
            space == inference.space(),
            "{CALIBRATION} is for other weights; run `./dev train calibrate`"
        );
        // Browsers make this check too. It is better to fail here than in front of a user.
        let answers = check_answers(&inference, &files[KNOWN_ANSWERS]);
        pollster::block_on(answers).context(KNOWN_ANSWERS)?;
        Ok(Self { inference: inference.into(), files })
    }

    pub fn inference(&self) -> &CpuInference {
        self.inference.get_or_init(CpuInference::bundled)
    }

    pub fn space(&self) -> DescriptorSpace {
        self.inference.get().map_or(DESCRIPTOR_SPACE, Inference::space)
    }
}
