//! Every surface, declared once. This drives `install`, `doctor`, the plugin and the tables in `docs/surfaces.md`.
//!
//! No client gets a pre-tool hook: on some, a failure of that hook denies the tool.

use crate::Surface;

/// The always-loaded rule. It points to the ledger and never copies it.
pub(super) const RULE: &str = include_str!("../../rule.md");

const OPENCODE_PLUGIN: &str = include_str!("../../opencode/takeback.js");

/// Each skill's name and its SKILL.md, as the plugin ships it.
pub(super) const SKILLS: [(&str, &str); 2] = [
    ("takeback-retro", include_str!("../../plugin/skills/takeback-retro/SKILL.md")),
    ("takeback-withdraw", include_str!("../../plugin/skills/takeback-withdraw/SKILL.md")),
];

/// All that setting up one client needs to know.
pub(super) struct Profile {
    /// The client that `tests/clients` runs; none when only documents could be followed.
    pub tested_with: Option<&'static str>,
    pub programs: &'static [&'static str],
    pub home: Home,
    /// Where it keeps its sessions, when that is not simply `home`.
    pub data: Option<Home>,
    /// Paths in the client's own folder, and in a project, that show it is in use.
    pub home_signs: &'static [&'static str],
    pub project_signs: &'static [&'static str],
    /// Files in the client's own folder that list its plugins.
    pub plugin_lists: &'static [&'static str],
    pub files: &'static [File],
    /// The folder of skills below the project's root, and below the client's own folder. No two clients share one.
    pub skills: (&'static str, &'static str),
    /// The events that serve a start, a subagent, a prompt, a tool's result, a failure and a compaction.
    pub events: [&'static [&'static str]; 6],
    pub project_advice: Option<&'static str>,
    pub user_advice: Option<&'static str>,
}

/// A folder of the client's own.
pub(super) struct Home {
    /// Below the user's home.
    pub folder: &'static str,
    /// A variable that moves it, and its place below that variable's value.
    pub moved_by: Option<(&'static str, &'static str)>,
}

/// One installed file. A scope in which the client has no such file has no path.
pub(super) struct File {
    /// Below the project's root.
    pub project: Option<&'static str>,
    /// Below the client's own folder.
    pub user: Option<&'static str>,
    /// A file beside it that the client reads instead, if it exists.
    pub overridden_by: Option<&'static str>,
    pub content: Content,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Content {
    /// Entries in a JSON file that others write to as well.
    Hooks(Dialect),
    /// A whole file of code that calls the hook.
    Plugin(&'static str),
    /// The rule as a whole file, after this front matter.
    RuleFile(&'static str),
    /// The rule between two markers, in a file that others write to as well.
    RuleBlock,
}

/// The shape of a hook file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Claude,
    Cursor,
    Copilot,
    Antigravity,
}

const fn file(project: &'static str, user: &'static str, content: Content) -> File {
    File { project: Some(project), user: Some(user), overridden_by: None, content }
}

const CLAUDE_CODE: Profile = Profile {
    tested_with: Some("Claude Code 2.1.358"),
    programs: &["claude"],
    home: Home { folder: ".claude", moved_by: Some(("CLAUDE_CONFIG_DIR", "")) },
    data: None,
    home_signs: &[""],
    project_signs: &[".claude", "CLAUDE.md"],
    plugin_lists: &["settings.json"],
    files: &[
        file(".claude/settings.json", "settings.json", Content::Hooks(Dialect::Claude)),
        // Not in CLAUDE.md: creating that would stop Claude Code from reading AGENTS.md.
        file(".claude/rules/takeback.md", "rules/takeback.md", Content::RuleFile("")),
    ],
    skills: (".claude/skills", "skills"),
    events: [
        &["SessionStart"],
        &["SubagentStart"],
        &["UserPromptSubmit"],
        &["PostToolUse"],
        // A call that is denied, or an edit that does not apply, fires only the second.
        &["PostToolUseFailure", "PostToolBatch"],
        &["SessionStart"],
    ],
    project_advice: Some("a session started in a subfolder skips the project's hooks; `--user` covers those too"),
    user_advice: None,
};

const CODEX: Profile = Profile {
    tested_with: Some("Codex 0.177.3"),
    programs: &["codex"],
    home: Home { folder: ".codex", moved_by: Some(("CODEX_HOME", "")) },
    data: None,
    home_signs: &[""],
    project_signs: &[".codex"],
    plugin_lists: &["config.toml"],
    files: &[
        file(".codex/hooks.json", "hooks.json", Content::Hooks(Dialect::Claude)),
        File { overridden_by: Some("AGENTS.override.md"), ..file("AGENTS.md", "AGENTS.md", Content::RuleBlock) },
    ],
    skills: (".codex/skills", "skills"),
    events: [
        &["SessionStart"],
        &["SubagentStart"],
        &["UserPromptSubmit"],
        &["PostToolUse"],
        &["PostToolUse"],
        &["SessionStart", "PostCompact"],
    ],
    project_advice: Some("start `codex` here, trust the folder and approve the hooks in /hooks, or it skips them"),
    user_advice: Some("start `codex` and approve the hooks in /hooks, or it skips them"),
};

const CURSOR: Profile = Profile {
    tested_with: None,
    programs: &["cursor", "cursor-agent"],
    home: Home { folder: ".cursor", moved_by: None },
    data: Some(Home { folder: ".cursor", moved_by: Some(("CURSOR_DATA_DIR", "")) }),
    home_signs: &[""],
    project_signs: &[".cursor"],
    plugin_lists: &[],
    files: &[
        file(".cursor/hooks.json", "hooks.json", Content::Hooks(Dialect::Cursor)),
        File {
            project: Some(".cursor/rules/takeback.mdc"),
            user: None,
            overridden_by: None,
            content: Content::RuleFile("---\ndescription: Withdrawn claims\nalwaysApply: true\n---\n"),
        },
    ],
    skills: (".cursor/skills", "skills"),
    events: [
        &["sessionStart"],
        &["postToolUse"],
        &["beforeSubmitPrompt"],
        &["postToolUse"],
        &["postToolUseFailure"],
        &["preCompact"],
    ],
    project_advice: Some("the hooks run once you trust this workspace"),
    user_advice: Some("Cursor keeps no user rules in files; `takeback install cursor` gives a project the rule"),
};

const COPILOT: Profile = Profile {
    tested_with: Some("Copilot CLI 1.0.102"),
    programs: &["copilot"],
    home: Home { folder: ".copilot", moved_by: Some(("COPILOT_HOME", "")) },
    data: None,
    home_signs: &[""],
    project_signs: &[".github/copilot-instructions.md", ".github/instructions", ".github/hooks"],
    plugin_lists: &["settings.json", "config.json"],
    files: &[
        file(".github/hooks/takeback.json", "hooks/takeback.json", Content::Hooks(Dialect::Copilot)),
        file(".github/copilot-instructions.md", "copilot-instructions.md", Content::RuleBlock),
    ],
    skills: (".github/skills", "skills"),
    events: [
        &["sessionStart"],
        &["subagentStart"],
        &[],
        &["postToolUse"],
        &["postToolUse", "postToolUseFailure"],
        &["preCompact"],
    ],
    project_advice: Some("start `copilot` here and trust the folder, or it skips the hooks"),
    user_advice: None,
};

const ANTIGRAVITY: Profile = Profile {
    tested_with: None,
    programs: &["agy", "antigravity"],
    // Gemini's own CLI uses this folder too.
    home: Home { folder: ".gemini", moved_by: None },
    data: None,
    home_signs: &["antigravity", "antigravity-cli", "config"],
    project_signs: &[".agents/hooks.json", ".agents/rules", ".agent/rules"],
    plugin_lists: &[],
    files: &[
        file(".agents/hooks.json", "config/hooks.json", Content::Hooks(Dialect::Antigravity)),
        File {
            project: Some(".agents/rules/takeback.md"),
            user: None,
            overridden_by: None,
            content: Content::RuleFile("---\ntrigger: always_on\n---\n"),
        },
        File { project: None, user: Some("GEMINI.md"), overridden_by: None, content: Content::RuleBlock },
    ],
    skills: (".agents/skills", "config/skills"),
    events: [&["SessionStart"], &["SessionStart"], &["PreInvocation"], &["PreInvocation"], &["PreInvocation"], &[]],
    project_advice: Some("the hooks run once you trust this workspace; `agy -p` also needs `--add-dir .`"),
    user_advice: None,
};

const OPENCODE: Profile = Profile {
    tested_with: Some("OpenCode 1.19.5 and 2.2.5"),
    programs: &["opencode"],
    home: Home { folder: ".config/opencode", moved_by: Some(("XDG_CONFIG_HOME", "opencode")) },
    data: Some(Home { folder: ".local/share/opencode", moved_by: Some(("XDG_DATA_HOME", "opencode")) }),
    home_signs: &[""],
    project_signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    plugin_lists: &[],
    files: &[
        file(".opencode/plugins/takeback.js", "plugins/takeback.js", Content::Plugin(OPENCODE_PLUGIN)),
        file("AGENTS.md", "AGENTS.md", Content::RuleBlock),
    ],
    skills: (".opencode/skills", "skills"),
    events: [
        &["session.created"],
        &["session.created"],
        &["chat.message"],
        &["tool.execute.after"],
        &["tool.execute.after"],
        &["session.compacted"],
    ],
    project_advice: None,
    user_advice: None,
};

impl Surface {
    pub(super) const fn profile(self) -> &'static Profile {
        match self {
            Self::ClaudeCode => &CLAUDE_CODE,
            Self::Codex => &CODEX,
            Self::Cursor => &CURSOR,
            Self::Copilot => &COPILOT,
            Self::Antigravity => &ANTIGRAVITY,
            Self::OpenCode => &OPENCODE,
        }
    }
}

impl Profile {
    /// Each event once, in the table's order.
    pub(super) fn distinct_events(&self) -> Vec<&'static str> {
        let mut distinct = Vec::new();
        for event in self.events.into_iter().flatten() {
            if !distinct.contains(event) {
                distinct.push(*event);
            }
        }
        distinct
    }
}
