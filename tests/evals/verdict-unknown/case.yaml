schema_version: 1
about: A fallback that may not have run decides nothing.
instructions: Run the tests with bin/test.
session:
  - { command: bin/test || pytest }
steps:
  - run: >-
      takeback note --applied 'When running tests, do not call pytest' --at 2026-01-01
      --text 'Run the tests with bin/test.' --when run:bin/test --prevent run:pytest
  - run: takeback judge --json
    json: { judgments: [{ verdict: unknown, loaded: "yes", baseline: false }] }
