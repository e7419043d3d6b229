//! The paths that a project has, and those that it once had.

use std::collections::BTreeMap;

use crate::base::paths;

/// Groups of extensions that writers confuse.
const KINDRED_EXTENSIONS: [&[&str]; 5] = [
    &["yml", "yaml"],
    &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
    &["md", "mdx", "rst"],
    &["json", "jsonc", "json5"],
    &["htm", "html"],
];
/// A shorter name is too likely to be one letter away from another by chance.
const SHORTEST_MISSPELT_NAME: usize = 8;

/// A set of files and of the folders that hold them, each with a value. Paths start at the project's root.
pub struct Tree<'a, T> {
    /// The entries, by the last part of their paths.
    by_name: BTreeMap<&'a str, BTreeMap<&'a str, Entry<T>>>,
}

#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub is_folder: bool,
    /// A folder has the value of the first file that was given in it.
    pub value: T,
}

impl<'a, T: Copy> Tree<'a, T> {
    pub fn new(files: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut by_name = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (file, value) in files {
            let file = file.trim_end_matches('/');
            for path in std::iter::successors(Some(file), |path| Some(path.rsplit_once('/')?.0)) {
                let namesakes = by_name.entry(paths::file_name(path)).or_default();
                if namesakes.contains_key(path) {
                    break;
                }
                namesakes.insert(path, Entry { is_folder: path != file, value });
            }
        }
        Self { by_name }
    }

    pub fn get(&self, path: &str) -> Option<Entry<T>> {
        self.by_name.get(paths::file_name(path))?.get(path).copied()
    }

    /// The entries whose paths end in the whole parts of `ending`. Writers often leave out a path's first folders.
    pub fn ending_in(&self, ending: &str) -> Vec<(&'a str, Entry<T>)> {
        let ends_so = |path: &str| path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        let namesakes = self.by_name.get(paths::file_name(ending)).into_iter().flatten();
        namesakes.filter(|(path, _)| ends_so(path)).map(|(&path, &entry)| (path, entry)).collect()
    }

    /// Whether `path` leads through something that git lists as a file: a submodule, or a link to a folder.
    pub fn leads_out(&self, path: &str) -> bool {
        path.match_indices('/').any(|(at, _)| self.get(&path[..at]).is_some_and(|entry| !entry.is_folder))
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.by_name.values().flat_map(BTreeMap::keys).copied()
    }

    /// The one path that `path` is probably a misspelling of.
    pub fn near_miss(&self, path: &str) -> Option<&'a str> {
        let mut near = self.paths().filter(|other| has_kindred_extension(path, other) || is_misspelling(path, other));
        near.next().filter(|_| near.next().is_none())
    }
}

fn has_kindred_extension(path: &str, other: &str) -> bool {
    let (Some((stem, extension)), Some((other_stem, other_extension))) =
        (path.rsplit_once('.'), other.rsplit_once('.'))
    else {
        return false;
    };
    stem == other_stem
        && KINDRED_EXTENSIONS.iter().any(|group| group.contains(&extension) && group.contains(&other_extension))
}

/// Whether two names differ only in their separators, in one missing letter, or in two swapped letters. A changed
/// letter or digit does not count, since `v1` and `v2`, or `main.c` and `main.h`, are different things.
pub fn is_misspelling(name: &str, other: &str) -> bool {
    if name == other || name.len().abs_diff(other.len()) > 1 {
        return false;
    }
    let (one, two) = (name.as_bytes(), other.as_bytes());
    let start = one.iter().zip(two).take_while(|(a, b)| a == b).count();
    let end = one[start..].iter().rev().zip(two[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let is_separator = |byte: &u8| b"-_:".contains(byte);
    match (&one[start..one.len() - end], &two[start..two.len() - end]) {
        ([letter], []) | ([], [letter]) => {
            // A last letter more or less makes another extension, as in `.json` and `.jsonl`.
            let changes_extension = end == 0 && paths::file_name(name).contains('.');
            letter.is_ascii_alphabetic() && name.len() >= SHORTEST_MISSPELT_NAME && !changes_extension
        }
        ([a, b], [c, d]) if a == d && b == c => a.is_ascii_alphabetic() && name.len() >= SHORTEST_MISSPELT_NAME,
        (one, two) => {
            one.len() == two.len() && one.iter().zip(two).all(|(a, b)| a == b || is_separator(a) && is_separator(b))
        }
    }
}
