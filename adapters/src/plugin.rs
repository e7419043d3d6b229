//! Facts about takeback's plugin, `adapters/plugin/`, which several clients can load.

/// How a client's settings name the plugin: `NAME@MARKETPLACE`.
pub(crate) const ID: &str = "takeback@takeback";

/// The plugin's hook file, in Claude Code's format.
pub(crate) const HOOKS: &str = include_str!("../plugin/hooks/hooks.json");

/// The name and the SKILL.md of each of the plugin's skills. `takeback install` writes the same skills.
pub(crate) const SKILLS: [(&str, &str); 2] = [
    ("takeback-retro", include_str!("../plugin/skills/takeback-retro/SKILL.md")),
    ("takeback-withdraw", include_str!("../plugin/skills/takeback-withdraw/SKILL.md")),
];
