//! The files that well-known programs read and change.

use super::{ProgramCall, is_option};
use crate::activity::edits;
use crate::activity::event::FileChange;
use crate::base::paths;

/// A file that a command created, changed or removed.
#[derive(Clone, Debug, PartialEq)]
pub struct FileWrite {
    pub path: String,
    pub added: AddedText,
    pub mode: WriteMode,
}

/// How a write treats what the file held before.
#[derive(Clone, Debug, PartialEq)]
pub enum WriteMode {
    /// The file is overwritten or created, as by `>` or `cp`.
    Overwrite,
    /// The file keeps its text or is created, as by `>>` or `touch`.
    Append,
    /// An existing file is changed or removed, as by `sed -i` or `rm`.
    Alter,
    /// A patch shows the old and the new text.
    Patch(FileChange),
}

/// The text that a write put in its file.
#[derive(Clone, Debug, PartialEq)]
pub enum AddedText {
    /// Exactly this text. It is empty when the file was only removed or touched.
    Text(String),
    /// An unknown part of this text, which is for example a `sed` script.
    PartOf(String),
    Unknown,
}

#[rustfmt::skip]
const GREP_OPTIONS: &[&str] = &[
    "-e", "-f", "-A", "-B", "-C", "-m", "--max-count", "--after-context", "--before-context", "--context", "--include",
    "--exclude", "--exclude-dir",
];
#[rustfmt::skip]
const RG_OPTIONS: &[&str] = &[
    "-e", "-f", "-A", "-B", "-C", "-m", "--max-count", "--after-context", "--before-context", "--context", "-g",
    "--glob", "--iglob", "-t", "--type", "-T", "--type-not", "--color", "-r", "--replace", "-M", "--max-columns", "-d",
    "--max-depth", "--sort", "-j", "--threads",
];

/// A quick test that needs no parsing. When it returns false, parsing `line` would find no [`FileWrite`].
pub fn may_write(line: &str) -> bool {
    let redirects = memchr::memchr_iter(b'>', line.as_bytes()).any(|at| {
        let target = line[at + 1..].trim_start();
        !target.starts_with("&1") && !target.starts_with("&2") && !target.starts_with("/dev/null")
    });
    redirects || line.as_bytes().split(|&byte| !byte.is_ascii_alphabetic() && byte != b'-').any(is_writing_program)
}

/// The words that can belong to the name of a program that [`writes`] handles. Keep the two lists in step.
#[rustfmt::skip]
pub const WRITING_PROGRAMS: &[&str] = &[
    "sed", "gsed", "perl", "ruby", "yq", "tee", "cp", "mv", "rm", "touch", "truncate", "patch", "apply",
    "Set-Content", "Add-Content", "Out-File", "Remove-Item", "Copy-Item", "Move-Item",
];

fn is_writing_program(word: &[u8]) -> bool {
    WRITING_PROGRAMS.iter().any(|program| program.as_bytes() == word)
}

/// The files that the call shows or searches.
pub fn reads(call: &ProgramCall) -> Vec<&str> {
    // The options that take a value, and whether a script or a search pattern comes before the files.
    let (options_with_value, has_script): (&[&str], bool) = match call.name() {
        "cat" | "tac" | "less" | "more" | "bat" | "nl" | "Get-Content" | "gc" => {
            (&["-TotalCount", "-Tail", "-Encoding"], false)
        }
        "head" | "tail" => (&["-n", "-c"], false),
        "sed" | "gsed" => (&["-e", "--expression", "-f"], true),
        "awk" | "gawk" => (&["-F", "-v", "-f"], true),
        "grep" | "egrep" | "fgrep" => (GREP_OPTIONS, true),
        "rg" => (RG_OPTIONS, true),
        "jq" | "yq" => (&[], true),
        _ => return Vec::new(),
    };
    if matches!(call.name(), "sed" | "gsed" | "yq") && is_in_place(call) {
        return Vec::new();
    }
    let script_is_operand = has_script && !has_option(call, &["-e", "--expression", "-f"]);
    operands(call, options_with_value).into_iter().skip(script_is_operand.into()).collect()
}

/// The files that the call changes. `input` is the text on its standard input, when that is known.
pub fn writes(call: &ProgramCall, input: Option<&str>) -> Vec<FileWrite> {
    let each = |paths: &[&str], added: AddedText, mode: WriteMode| {
        let write = |path: &&str| FileWrite { path: (*path).to_owned(), added: added.clone(), mode: mode.clone() };
        paths.iter().map(write).collect::<Vec<_>>()
    };
    let nothing = || AddedText::Text(String::new());
    let append_if = |appends| if appends { WriteMode::Append } else { WriteMode::Overwrite };
    match call.name() {
        "sed" | "gsed" | "perl" | "ruby" if is_in_place(call) => {
            let options_with_value = &["-e", "--expression", "-f", "-pe", "-ne"];
            let files = operands(call, options_with_value);
            let files = files.get(usize::from(!has_option(call, options_with_value))..).unwrap_or_default();
            each(files, AddedText::PartOf(call.arguments().join(" ")), WriteMode::Alter)
        }
        "yq" if is_in_place(call) => {
            each(operands(call, &[]).last().map_or(&[], std::slice::from_ref), AddedText::Unknown, WriteMode::Alter)
        }
        "tee" => {
            let added = input.map_or(AddedText::Unknown, |text| AddedText::Text(text.to_owned()));
            each(&operands(call, &[]), added, append_if(has_option(call, &["-a", "--append"])))
        }
        "rm" | "Remove-Item" => each(&operands(call, &[]), nothing(), WriteMode::Alter),
        "touch" | "truncate" => each(&operands(call, &["-r", "-d", "-t", "-s"]), nothing(), WriteMode::Append),
        "git" => match operands(call, &["-C", "-c"]).split_first() {
            Some((&"mv", [sources @ .., target])) => {
                [each(sources, nothing(), WriteMode::Alter), each(&[target], nothing(), WriteMode::Overwrite)].concat()
            }
            Some((&"rm", files)) if !has_option(call, &["--cached"]) => each(files, nothing(), WriteMode::Alter),
            Some((&"apply", _)) if !has_option(call, &["--check", "--stat"]) => patched(input.unwrap_or_default()),
            _ => Vec::new(),
        },
        "cp" | "Copy-Item" => copies(call).1,
        "mv" | "Move-Item" => {
            let (sources, copies) = copies(call);
            [each(&sources, nothing(), WriteMode::Alter), copies].concat()
        }
        "patch" | "apply_patch" if !has_option(call, &["--dry-run"]) => {
            patched(input.or(call.arguments().first().map(String::as_str)).unwrap_or_default())
        }
        "Set-Content" | "Add-Content" | "Out-File" => operands(call, &["-Value", "-Encoding"])
            .get(..1)
            .map(|path| each(path, AddedText::Unknown, append_if(call.name() == "Add-Content")))
            .unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// What the call prints, when its arguments and its standard input are enough to tell.
pub fn output(call: &ProgramCall, input: Option<&str>) -> Option<String> {
    match call.name() {
        "echo" | "printf" => {
            let words: Vec<_> =
                call.arguments().iter().skip_while(|word| is_option(word)).map(String::as_str).collect();
            Some(words.join(" ").replace("\\n", "\n"))
        }
        "cat" if call.arguments().is_empty() => input.map(str::to_owned),
        _ => None,
    }
}

/// The source files of a `cp` or `mv`, and the file that is written for each of them.
fn copies(call: &ProgramCall) -> (Vec<&str>, Vec<FileWrite>) {
    let mut sources = operands(call, &["-t"]);
    let folder = call.arguments().iter().skip_while(|&word| word != "-t").nth(1).map(String::as_str);
    let target = folder.or_else(|| sources.pop()).unwrap_or_default();
    let is_folder = folder.is_some() || sources.len() > 1 || target.ends_with(['/', '.']);
    let path = |source| if is_folder { paths::join(target, paths::file_name(source)) } else { target.to_owned() };
    let write = |source| FileWrite { path: path(source), added: AddedText::Unknown, mode: WriteMode::Overwrite };
    let writes = sources.iter().copied().map(write).collect();
    (sources, writes)
}

/// The files that applying `patch` changes.
fn patched(patch: &str) -> Vec<FileWrite> {
    let write = |edits::PatchedFile { path, added, change }| FileWrite {
        path: path.to_owned(),
        added: AddedText::Text(added),
        mode: WriteMode::Patch(change),
    };
    edits::in_patch(patch).into_iter().map(write).collect()
}

/// The call's arguments without options and their values. Empty arguments, as in BSD's `sed -i ''`, are left out too.
fn operands<'c>(call: &'c ProgramCall, options_with_value: &[&str]) -> Vec<&'c str> {
    let pairs = call.words().iter().zip(call.arguments());
    let is_operand =
        |previous: &str, word: &str| !is_option(word) && !word.is_empty() && !options_with_value.contains(&previous);
    pairs.filter(|(previous, word)| is_operand(previous, word)).map(|(_, word)| word.as_str()).collect()
}

fn has_option(call: &ProgramCall, options: &[&str]) -> bool {
    call.arguments().iter().any(|word| options.contains(&word.as_str()))
}

/// Whether the call edits files in place: it has `--in-place`, or `-i` alone or in a group such as `-pi`.
fn is_in_place(call: &ProgramCall) -> bool {
    let letters = |word: &str| {
        word.strip_prefix('-').is_some_and(|rest| rest.trim_start_matches(['E', 'n', 'r', 'p', '0']).starts_with('i'))
    };
    call.arguments().iter().any(|word| word.starts_with("--in-place") || letters(word))
}
