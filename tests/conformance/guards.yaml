a guard denies, warns or is off, and the person may allow the call:
  - call: apply
    with: {signal: Do not stash, at: "2020-01-01T00:00:00Z", patterns: {prevent: ["run:git stash"], allow: ["user:stash"]}}
    expect: {tiers: [repository, machine]}
    name: $rule
  - call: guard
    with:
      session: unguarded
      steps: [&tidy {prompt: Tidy up}, &stash {tool: Bash, input: {command: git stash}}]
    expect: {decisions: [{action: pass}]}
  - {call: amend, with: {id: $rule, guard: deny}, expect: {id: $rule}}
  - call: guard
    with:
      session: denied
      steps: [*tidy, {tool: Bash, input: {command: git status}}, *stash, {prompt: You may stash it}, *stash]
    expect:
      decisions:
        - action: pass
        - action: refuse
          lines:
            - "takeback: this command line was denied, and no part of it ran."
            - 'It breaks the project''s rule: "Do not stash"'
            - Do what the rule says instead, and do not look for another way to the same effect.
        - action: pass
  - {call: amend, with: {id: $rule, guard: warn}, expect: {id: $rule}}
  - {call: guard, with: {session: warned, steps: [*tidy, *stash]}, expect: {decisions: [{action: warn}]}}
  - {call: amend, with: {id: $rule, guard: "off"}, expect: {id: $rule}}
  - {call: guard, with: {session: free, steps: [*tidy, *stash]}, expect: {decisions: [{action: pass}]}}

a duty is met through a task, and an agent that stops early is sent back:
  - sh: "printf 'check: lint\\nlint:\\n\\truff check .\\n' >Makefile"
  - call: apply
    with: {signal: Lint what you edit, at: "2020-01-01T00:00:00Z", patterns: {when: ["edit:src/**"], then: ["run:make lint"]}}
    expect: {tiers: [repository, machine]}
    name: $rule
  - {call: amend, with: {id: $rule, guard: deny}, expect: {id: $rule}}
  - call: guard
    with:
      session: early
      steps: [*tidy, &edit {tool: Bash, input: {command: echo > src/a.py}}, {stop: Done}]
    expect: {decisions: [{action: pass}, {action: refuse}]}
  - call: guard
    with: {session: checked, steps: [*tidy, *edit, {tool: Bash, input: {command: make check}}, {stop: Done}]}
    expect: {decisions: [{action: pass}, {action: pass}, {action: pass}]}

only a file that does not exist is new:
  - sh: echo notes >OLD.md
  - call: apply
    with: {signal: Add no documents, at: "2020-01-01T00:00:00Z", patterns: {prevent: ["new:*.md"]}}
    expect: {tiers: [repository, machine]}
    name: $rule
  - {call: amend, with: {id: $rule, guard: deny}, expect: {id: $rule}}
  - call: guard
    with:
      session: s
      steps:
        - *tidy
        - {tool: Write, input: {file_path: OLD.md, content: more}}
        - {tool: Write, input: {file_path: NEW.md, content: more}}
    expect: {decisions: [{action: pass}, {action: refuse}]}
