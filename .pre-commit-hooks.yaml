- id: takeback-check
  name: takeback check
  description: The ledger has no damaged line, and no id with two claims.
  entry: takeback check
  language: rust
  files: ^\.lisa/
  pass_filenames: false
- id: takeback-scan
  name: takeback scan
  description: No file repeats a claim that was withdrawn.
  entry: takeback scan --
  language: rust
  types: [text]
