schema_version: 1
about: An applied change is one row of its own kind, and its wording is vetted.
steps:
  - run: >-
      takeback note --applied 'When running tests, do not call pytest' --at 2026-01-01
      --text 'Run the tests with bin/test.' --when run:bin/test --prevent run:pytest
  - run: takeback group --by kind --json
    json: { groups: [{ key: applied, count: 1, rows: [{ kind: applied }] }] }
  - run: >-
      takeback note --applied 'Do not chase flakes' --when run:pytest --prevent 'run:git stash' --dry-run --json
      --text 'Known flaky tests are test_a and test_b.'
    json: { problems: [{ code: list-without-recogniser }] }
