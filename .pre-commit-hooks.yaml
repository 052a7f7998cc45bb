- id: gapscan
  name: gapscan
  description: Fail when a rule for coding agents looks enforced and is not.
  entry: gapscan scan
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-push, manual]
