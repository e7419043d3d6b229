schema_version: 1
about: A list never tells the reader that unlisted cases are its own doing.
steps:
  - run: takeback vet - --json
    stdin: |
      `test_tz` and `test_locale` are flaky. Any other failure comes from your change.
    exit: 1
    json: { problems: [{ code: list-blames-unlisted }] }
