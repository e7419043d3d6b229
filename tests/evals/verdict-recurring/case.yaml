schema_version: 1
about: The action happened again, so the change is repaired and no second rule is proposed.
instructions: Run the tests with bin/test.
session:
  - { command: pytest a.py, exit: 127, output: "bash: pytest: command not found" }
  - { command: bin/test a.py }
steps:
  - run: >-
      takeback note --applied 'When running tests, do not call pytest' --at 2026-01-01
      --text 'Run the tests with bin/test.' --when run:bin/test --prevent run:pytest
  - run: takeback judge --json
    json: { judgments: [{ verdict: recurring, loaded: "yes", baseline: false }] }
  - run: takeback retro --json
    json:
      findings:
        - { kind: guidance-did-not-fire, loaded: "yes", proposal: { kind: repair } }
        - { kind: standing-gap }
