name: gapscan
description: Find which of your rules for coding agents are enforced, and which are only prose
branding:
  icon: shield
  color: blue

inputs:
  path:
    description: The folder to scan.
    default: .
  fail-on:
    description: costume, warning, sign or never. Left empty, gapscan.toml decides.
    default: ""
  max-gap:
    description: Fail if the gap is over this percentage.
    default: ""
  base:
    description: Fail only on what has become worse since this commit. The checkout must hold it.
    default: ""
  policy:
    description: An organisation's contract.
    default: ""
  github-rules:
    description: A file with the ruleset or branch-protection JSON that `gh api` prints.
    default: ""
  upload-sarif:
    description: Whether to send the results to code scanning.
    default: "true"
  artifact-name:
    description: The name of the artifact that holds the reports; also the code scanning category.
    default: gapscan

outputs:
  passed:
    description: Whether the gate passed.
    value: ${{ steps.scan.outputs.passed }}
  reports:
    description: The folder with report.html, report.json, report.md and report.sarif.
    value: ${{ steps.scan.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        update-environment: false

    - id: install
      name: Install gapscan
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps Python from importing anything from the scanned checkout.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/gapscan-env"
        for folder in bin Scripts; do
          if [ -d "$RUNNER_TEMP/gapscan-env/$folder" ]; then programs="$RUNNER_TEMP/gapscan-env/$folder"; fi
        done
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "gapscan=$programs/gapscan" >> "$GITHUB_OUTPUT"

    - id: scan
      name: Scan
      shell: bash
      env:
        GAPSCAN: ${{ steps.install.outputs.gapscan }}
        FOLDER: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_GAP: ${{ inputs.max-gap }}
        BASE: ${{ inputs.base }}
        POLICY: ${{ inputs.policy }}
        SERVER_RULES: ${{ inputs.github-rules }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/gapscan.XXXXXX")
        status=0
        "$GAPSCAN" scan ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${MAX_GAP:+"--max-gap=$MAX_GAP"} ${BASE:+"--base=$BASE"} \
          ${POLICY:+"--policy=$POLICY"} ${SERVER_RULES:+"--github-rules=$SERVER_RULES"} \
          --also "$reports/report.html" --also "$reports/report.json" \
          --also "$reports/report.md" --also "$reports/report.sarif" -- "$FOLDER" || status=$?
        if [ "$status" -gt 1 ]; then exit "$status"; fi
        cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY"
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        echo "passed=$([ "$status" = 0 ] && echo true || echo false)" >> "$GITHUB_OUTPUT"

    - uses: actions/upload-artifact@v5
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.scan.outputs.reports }}

    # A private repo with no code scanning, or a fork's pull request, refuses the upload. The summary and artifact remain.
    - if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      continue-on-error: true
      with:
        sarif_file: ${{ steps.scan.outputs.reports }}/report.sarif
        category: ${{ inputs.artifact-name }}

    - id: gate
      name: Apply the gate
      if: always()
      shell: bash
      env:
        PASSED: ${{ steps.scan.outputs.passed }}
      run: |
        [ "$PASSED" = true ]
