//! Writes out the component and the WIT that are embedded in this binary.

use std::fs;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};

static COMPONENT: &[u8] = include_bytes!("../../component/takeback.wasm");
static WIT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/takeback.wit"));

/// The paths of the two files that were written.
pub struct Files {
    pub component: PathBuf,
    pub wit: PathBuf,
}

pub fn write_to(folder: &Path) -> Result<Files> {
    let (component, wit) = (folder.join("takeback.wasm"), folder.join("takeback.wit"));
    fs::create_dir_all(folder).map_err(Failure::io("create", folder))?;
    for (path, contents) in [(&component, COMPONENT), (&wit, WIT)] {
        fs::write(path, contents).map_err(Failure::io("write", path))?;
    }
    Ok(Files { component, wit })
}
