schema_version: 1
about: The change caused work that its situation did not need.
instructions: Run the tests with bin/test.
session:
  - { command: git stash }
  - { command: bin/test }
steps:
  - run: >-
      takeback note --applied 'When running tests, do not call pytest' --at 2026-01-01
      --text 'Run the tests with bin/test.' --when run:bin/test --prevent run:pytest --waste 'run:git stash'
  - run: takeback judge --json
    json: { judgments: [{ verdict: added-work, loaded: "yes", baseline: false }] }
