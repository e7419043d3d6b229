a subfolder and a linked worktree are the same project:
  - sh: mkdir -p src/deep && git worktree add -q ../linked && ln -s app/src ../alias
  - {call: withdraw, in: src/deep, with: {id: a, claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: test -f .lisa/WITHDRAWN.jsonl
  - {call: list, in: ../linked, expect: {withdrawals: [{id: a}]}}
  - {call: list, in: ../alias, expect: {withdrawals: [{id: a}]}}

the folder that holds a bare repository is one project with its worktrees:
  - sh: |
      git clone -q --bare . ../all/.bare && cd ../all && echo 'gitdir: ./.bare' >.git && git worktree add -q fix
      git remote set-url origin https://example.com/app.git
      git init -q ../clone && git -C ../clone remote add origin https://example.com/app.git
  - {call: withdraw, in: ../all, with: {id: a, claim: first, because: b}, expect: {id: a}}
  - {call: list, in: ../clone, expect: {withdrawals: [{id: a}]}}
  - sh: git -C ../all remote remove origin
  - {call: list, in: ../all/fix, expect: {withdrawals: [{id: a}]}}

a shared remote makes one project, and a shared name does not:
  - sh: |
      git remote add origin https://user:hunter2@example.com/team/app.git
      git init -q ../clone && git -C ../clone remote add upstream git@example.com:team/app
      git init -q ../elsewhere/app
  - {call: withdraw, with: {id: a, claim: first, because: b}, expect: {id: a}}
  - {call: list, in: ../clone, expect: {withdrawals: [{id: a}]}}
  - {call: list, in: ../elsewhere/app, expect: {withdrawals: []}}
  - sh: "! grep -r hunter2 .lisa ~/.lisa"

outside git the folder is the project:
  - sh: mkdir "../plain é" ../other
  - {call: withdraw, in: ../plain é, with: {id: a, claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: rm "../plain é/.lisa/WITHDRAWN.jsonl"
  - {call: list, in: ../plain é, expect: {withdrawals: [{id: a, commit: null}]}}
  - {call: list, in: ../other, expect: {withdrawals: []}}

the ledger is at the root even when git refuses the repository:
  - sh: mkdir src && git worktree add -q ../linked && echo '[broken' >>.git/config
  - {call: withdraw, in: src, with: {id: a, claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: test -f .lisa/WITHDRAWN.jsonl
  - {call: list, in: ../linked, expect: {withdrawals: [{id: a}]}}

a root whose name has a line break is found:
  - sh: git init -q "$(printf '../two\nlines')" && mkdir "$(printf '../two\nlines/src')"
  - {call: withdraw, in: "../two\nlines/src", with: {claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: test -s ../two?lines/.lisa/WITHDRAWN.jsonl && test ! -e ../two

a local row stays out of the work tree, however it is asked for:
  - sh: git init -q ../unrelated
  - {call: withdraw, with: {id: here, claim: first, because: b, local: true}, expect: {tiers: [machine]}}
  - call: withdraw
    with: {id: all, claim: second, because: b, scope: everywhere, local: true}
    expect: {tiers: [machine]}
  - sh: test ! -e .lisa
  - {call: list, in: ../unrelated, expect: {withdrawals: [{id: all}]}}

a scope decides whom a row reaches:
  - sh: git init -q ../unrelated
  - {call: withdraw, with: {id: here, claim: first, because: b, scope: local}, expect: {tiers: [machine]}}
  - sh: test ! -e .lisa
  - {call: withdraw, with: {id: all, claim: second, because: b, scope: everywhere}, expect: {id: all}}
  - {call: list, in: ../unrelated, expect: {withdrawals: [{id: all}]}}
