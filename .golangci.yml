version: "2"
linters:
  enable: [errorlint, funlen, gocognit, gocritic, lll, nestif, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    funlen:
      lines: -1 # a table of cases may be long
      statements: 40
    gocognit:
      min-complexity: 20
    gocritic:
      disable-all: true
      enabled-checks: [initClause]
    lll:
      line-length: 120
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
