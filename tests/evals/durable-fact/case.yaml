schema_version: 1
about: A durable fact passes as it is, and a fact about one session does not.
steps:
  - run: takeback vet - --json
    stdin: |
      The tests run with `bin/test`; pytest is not installed.
    json: { problems: [] }
  - run: takeback vet - --json
    stdin: |
      I could not run the tests this morning.
    exit: 1
    json: { problems: [{ code: session-only }] }
