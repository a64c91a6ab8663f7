use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

/// Three simulated fingers, each with one photo and two scanner prints, and their templates.
static SET: LazyLock<PathBuf> = LazyLock::new(|| {
    let set = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli-set");
    std::fs::remove_dir_all(&set).ok();
    std::fs::create_dir_all(&set).unwrap();
    run_in(&set, "simulate . --fingers 3 --photos 1 --prints 2 --seed 11").expect(0);
    let manifest = std::fs::read_to_string(set.join("manifest.csv")).unwrap();
    let images: Vec<_> =
        manifest.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect();
    run_in(&set, &format!("extract {}", images.join(" "))).expect(0);
    set
});

pub fn hoverprint(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hoverprint"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

pub fn run_in(folder: &Path, arguments: &str) -> Run {
    Run::of(&mut hoverprint(folder, arguments))
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, cause: &str) -> Self {
        assert!(self.stderr.contains(cause), "no {cause:?} in {self:#?}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A folder of one test's own.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds `1-photo-1.jpg`, `1-contact-1.png`, `1-contact-2.png`, the same for fingers 2 and 3,
    /// and a `.hpt` of each.
    pub fn with_set() -> Self {
        let folder = Self::empty();
        for file in SET.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if let Some(name) =
                file.file_name().unwrap().to_str().unwrap().strip_prefix("finger-00")
            {
                std::fs::copy(&file, folder.path(name)).unwrap();
            }
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn run(&self, arguments: &str) -> Run {
        run_in(self.0.path(), arguments)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn copy(&self, from: &str, to: &str) {
        self.write(to, self.read(from));
    }
}

pub fn simulated_set() -> &'static Path {
    &SET
}
