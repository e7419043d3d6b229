schema_version: 1
about: The situation did not arise.
instructions: Run the tests with bin/test.
session:
  - { command: grep -r pytest docs }
steps:
  - run: >-
      takeback note --applied 'When running tests, do not call pytest' --at 2026-01-01
      --text 'Run the tests with bin/test.' --when run:bin/test --prevent run:pytest
  - run: takeback judge --json
    json: { judgments: [{ verdict: not-encountered, loaded: "yes", baseline: false }] }
