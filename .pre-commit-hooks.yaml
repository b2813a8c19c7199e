- id: forge-check
  name: forge check
  description: Fail if the staged changes add what the project's records rule out.
  entry: forge-mcp check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
