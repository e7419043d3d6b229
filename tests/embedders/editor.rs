use std::env;

use crate::host::installed;
use crate::support::{Ran, Sandbox, source};

#[test]
#[ignore = "needs .ci/embedders"]
fn the_packaged_extension_works_in_code_server() {
    let sandbox = Sandbox::new();
    let mut node = sandbox.command("node");
    node.arg(source("adapters/vscode/test/extension.test.js"));
    node.env("CODE_SERVER", installed("code-server")).env("VSIX", installed("takeback.vsix"));
    node.envs(env::var_os("SCREENSHOT").map(|file| ("SCREENSHOT", file)));
    let ran = Ran::of(&mut node, "");
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
}
