//! Recognises one hosted repository under its different addresses: over ssh or https, on any port, or through an alias.

/// Prefixes that hosts give to their other entrances, as in `ssh.github.com`.
const ENTRANCES: [&str; 3] = ["ssh.", "altssh.", "www."];

/// Whether two addresses, each normalized to `https://host/path`, lead to one repository.
pub fn is_same_repository(one: &str, other: &str) -> bool {
    // Most pairs differ in the repository's name, which no spelling changes.
    if one.rsplit('/').next() != other.rsplit('/').next() {
        return false;
    }
    let (Some(one), Some(other)) = (Repository::at(one), Repository::at(other)) else { return false };
    // Only the user's ssh settings know where an alias leads. An owner and a name together are evidence enough.
    let may_be_aliased = one.path.len() >= 2 && (is_alias(one.host) || is_alias(other.host));
    one.path == other.path && (one.host == other.host || may_be_aliased)
}

struct Repository<'a> {
    host: &'a str,
    path: Vec<&'a str>,
}

impl<'a> Repository<'a> {
    fn at(address: &'a str) -> Option<Self> {
        let (authority, path) = address.strip_prefix("https://")?.split_once('/')?;
        let host = authority.rsplit_once(':').map_or(authority, |(host, _port)| host);
        let mut host = ENTRANCES.iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(host);
        let mut path: Vec<_> = path.split('/').collect();
        // Azure's ssh has `v3/ORG/PROJECT/NAME`, and Bitbucket Server's https has `scm/PROJECT/NAME`.
        if matches!(path[..], ["v3", _, _, _] | ["scm", _, _]) {
            path.remove(0);
        }
        // Azure's https has `ORG/PROJECT/_git/NAME`. Its older form has the organisation in the host.
        path.retain(|&part| part != "_git");
        if let Some(organisation) = host.strip_suffix(".visualstudio.com") {
            path.retain(|&part| part != "defaultcollection");
            if organisation != "vs-ssh" {
                path.insert(0, organisation);
            }
            host = "dev.azure.com";
        }
        Some(Self { host, path })
    }
}

/// Whether `host` is a name from `~/.ssh/config`, such as `work` or `github.com-work`, rather than a real one.
fn is_alias(host: &str) -> bool {
    match host.rsplit_once('.') {
        Some((_, domain)) => domain.contains(['-', '_']),
        None => host != "localhost",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::project::remote;

    fn same(one: &str, other: &str) -> bool {
        is_same_repository(&remote(one, "/"), &remote(other, "/"))
    }

    #[test]
    fn a_repository_is_known_under_each_of_its_addresses() {
        let (github, azure) = ("https://github.com/team/app", "https://org@dev.azure.com/org/shop/_git/app");
        for (one, other) in [
            (github, "ssh://git@ssh.github.com:443/team/app.git"),
            (github, "git@github.com-work:team/app.git"),
            (github, "work:team/app"),
            ("https://git.example.com/scm/team/app.git", "ssh://git@git.example.com:7999/team/app.git"),
            (azure, "git@ssh.dev.azure.com:v3/org/shop/app"),
            (azure, "https://org.visualstudio.com/DefaultCollection/shop/_git/app"),
            (azure, "org@vs-ssh.visualstudio.com:v3/org/shop/app"),
        ] {
            assert!(same(one, other) && same(other, one), "{other}");
        }
    }

    #[test]
    fn another_host_or_owner_is_another_repository() {
        for (one, other) in [
            ("https://github.com/team/app", "https://gitlab.com/team/app"),
            ("https://github.com/team/app", "work:other/app"),
            ("https://example.com/app", "server:app"),
            ("/team/app", "work:team/app"),
        ] {
            assert!(!same(one, other), "{other}");
        }
    }
}
