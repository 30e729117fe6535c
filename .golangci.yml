version: "2"
linters:
  enable: [errorlint, nolintlint, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
