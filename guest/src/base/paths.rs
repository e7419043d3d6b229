//! Works on the paths in transcripts as plain text. A transcript may come from another machine or operating system, so
//! nothing here looks at the disk.

/// Normalizes a path, so that two spellings of it compare equal. The result has `/` between its parts and no `.`, and
/// has `..` only at the start of a relative path. The Windows drive `D:\` or `/mnt/d/` becomes `/d/`, and macOS's
/// `/private/tmp` and `/private/var` become `/tmp` and `/var`.
pub fn normalize(path: &str) -> String {
    if is_plain(path) {
        return path.to_owned();
    }
    let path = path.strip_prefix("file://").unwrap_or(path);
    let (drive, rest) = split_drive(path);
    let mut parts = Vec::with_capacity(16);
    parts.extend(drive.as_deref());
    let absolute = is_absolute(path);
    for part in rest.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if absolute || parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    match parts[..] {
        _ if !absolute => parts.join("/"),
        ["private", "tmp" | "var", ..] => format!("/{}", parts[1..].join("/")),
        ["mnt", drive, ..] if drive.len() == 1 => format!("/{}", parts[1..].join("/")),
        _ => format!("/{}", parts.join("/")),
    }
}

/// A quick check that `path` is already normalized, as most paths are. It may return false for one that is.
fn is_plain(path: &str) -> bool {
    let is_odd = |pair: &[u8; 2]| matches!(pair, [_, b'\\' | b':'] | [b'/', b'/' | b'.']);
    !["/private", "/mnt", ".", "\\"].iter().any(|start| path.starts_with(start))
        && !path.ends_with('/')
        && !path.as_bytes().array_windows().any(is_odd)
}

/// Resolves `path` against `folder`, without normalizing it. A path that is absolute or starts with `~` is returned as
/// it is.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || is_absolute(path) || path.starts_with('~') {
        path.to_owned()
    } else {
        [folder, "/", path].concat()
    }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with("file://") || split_drive(path).0.is_some()
}

/// Returns `path` relative to `folder`, or none if it is not inside that folder. Both must be normalized.
pub fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Removes `ending`, which is one or more whole parts, from the end of a normalized relative path.
pub fn strip_last_parts<'p>(path: &'p str, ending: &str) -> Option<&'p str> {
    let rest = path.strip_suffix(ending)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_suffix('/') }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn split_drive(path: &str) -> (Option<String>, &str) {
    match path.trim_start_matches('/').as_bytes() {
        [letter, b':', rest @ ..] if letter.is_ascii_alphabetic() && matches!(rest, [] | [b'/' | b'\\', ..]) => {
            (Some(char::from(letter.to_ascii_lowercase()).to_string()), &path[path.len() - rest.len()..])
        }
        _ => (None, path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_path_agree() {
        for (spelling, path) in [
            ("./src//a/../b.rs", "src/b.rs"),
            ("../../a", "../../a"),
            ("/a/../../b/", "/b"),
            (r"D:\app\src", "/d/app/src"),
            ("/mnt/d/app", "/d/app"),
            ("file:///D:/app", "/d/app"),
            ("/private/tmp/x", "/tmp/x"),
            ("src/", "src"),
            ("src/.", "src"),
            ("C:", "/c"),
            (r"\", "/"),
            ("/app/.github/ci.yml", "/app/.github/ci.yml"),
        ] {
            assert_eq!(normalize(spelling), path);
        }
    }

    #[test]
    fn a_folder_holds_whole_names() {
        assert_eq!(below("/app/src", "/app"), Some("src"));
        assert_eq!(below("/app", "/"), Some("app"));
        assert_eq!(below("/app-old/src", "/app"), None);
    }
}
