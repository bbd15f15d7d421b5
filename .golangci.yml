version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # files that are written go through atomicfile, which checks it
        - (io.ReadCloser).Close # it was only read
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
