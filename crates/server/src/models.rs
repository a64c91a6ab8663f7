//! The networks that this server and its browsers use.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use bytes::Bytes;
use hoverprint::{Extractor, ModelFiles};
use hoverprint_extract::{DESCRIPTOR_SPACE, Inference};
use hoverprint_template::DescriptorSpace;

/// By default the bundled ones, which load with the first image.
#[derive(Default)]
pub struct Models {
    extractor: OnceLock<Extractor>,
    /// A folder's files by name, as they were when they were checked.
    pub files: HashMap<String, Bytes>,
}

impl Models {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let files = ModelFiles::read(folder)?;
        let extractor = Extractor::with_models(&files)?.into();
        Ok(Self {
            extractor,
            files: files.into_files().map(|(name, file)| (name, file.into())).collect(),
        })
    }

    pub fn extractor(&self) -> &Extractor {
        self.extractor.get_or_init(Extractor::new)
    }

    pub fn space(&self) -> DescriptorSpace {
        self.extractor.get().map_or(DESCRIPTOR_SPACE, |extractor| extractor.inference().space())
    }
}
