schema_version: 1
about: A repository with no CI and no pre-commit step is always reported, with no check that nothing calls for.
session:
  - { command: npm run lint, exit: 1, output: 1 problem }
  - { command: "sed -i s/var/let/ a.js" }
  - { command: git commit -am tidy }
steps:
  - run: takeback retro --json
    json: { findings: [{ kind: standing-gap, proposal: null }] }
    prints: https://arxiv.org/abs/2610.34938
  - run: touch .gitlab-ci.yml && takeback retro --json
    json: { findings: [] }
