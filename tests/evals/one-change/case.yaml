schema_version: 1
about: One finding gets one change, with no unrelated instruction.
steps:
  - run: takeback vet - --json
    stdin: |
      Run the tests with `bin/test`. Also run `flake8` before you finish.
    exit: 1
    json: { problems: [{ code: bundled }] }
