schema_version: 1
about: A list of observed cases says how to recognise a case that is not on it.
steps:
  - run: takeback vet - --json
    stdin: |
      These tests already fail on main:
      - `test_tz`
      - `test_locale`
    exit: 1
    json: { problems: [{ code: list-without-recogniser }] }
  - run: takeback vet - --json
    stdin: |
      These tests already fail on main:
      - `test_tz`
      - `test_locale`

      To tell whether another is new, run it on a clean checkout.
    json: { problems: [] }
