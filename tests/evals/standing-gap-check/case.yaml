schema_version: 1
about: A check is proposed when the session holds a mistake that it would have caught.
session:
  - { command: git commit -am tidy }
  - { command: npm run lint, exit: 1, output: 1 problem }
steps:
  - run: takeback retro --json
    json: { findings: [{ kind: standing-gap, proposal: { kind: check } }] }
  - run: takeback retro | grep 'takeback note' | sh
    prints: 1 met the situation and 1 made the mistake
