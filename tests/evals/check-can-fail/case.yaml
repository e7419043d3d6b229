schema_version: 1
about: A check fails on a past violation, and runs at edit time and in CI.
files:
  .pre-commit-config.yaml: "entry: sh check.sh"
  .gitlab-ci.yml: "script: sh check.sh"
  check.sh: "! grep -q debugger app.js"
  app.js: debugger
steps:
  - run: git add -A && git commit -qm violation && echo > app.js
  - run: takeback prove --check 'sh check.sh' --old HEAD --json
    json: { proven: true, edit_time: true, ci: true }
  - run: takeback prove --check 'sh check.sh | tee log' --old HEAD --json
    exit: 1
    json: { proven: false, problems: [{ code: status-masked }] }
